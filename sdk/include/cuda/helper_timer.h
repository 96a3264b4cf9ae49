/* A stopwatch in milliseconds, for programs that follow the CUDA samples. */
#pragma GCC system_header

/* A project's own copy wins, wherever it is on the path. */
#if __has_include_next(<helper_timer.h>)
#include_next <helper_timer.h>
#elif !defined(COMMON_HELPER_TIMER_H_) && !defined(HELPER_TIMER_H)
#define COMMON_HELPER_TIMER_H_
#define HELPER_TIMER_H

#include <ctime>
#include <iostream>
#include <stdexcept>
#include <stdlib.h>
#include <string>
#include <sys/time.h>

#ifndef EXIT_WAIVED
#define EXIT_WAIVED 2
#endif

class StopWatchInterface
{
  public:
    virtual ~StopWatchInterface()
    {
    }
    virtual void start() = 0;
    virtual void stop() = 0;
    virtual void reset() = 0;
    virtual float getTime() = 0;        /* of all laps, with the one that is running */
    virtual float getAverageTime() = 0; /* of those that have ended */
};

class StopWatchLinux : public StopWatchInterface
{
  public:
    StopWatchLinux() : started(now()), total(0), laps(0), is_running(false)
    {
    }
    void start()
    {
        started = now();
        is_running = true;
    }
    void stop()
    {
        total += now() - started;
        laps++;
        is_running = false;
    }
    void reset()
    {
        total = laps = 0;
        if (is_running)
            start();
    }
    float getTime()
    {
        return (float)(total + (is_running ? now() - started : 0));
    }
    float getAverageTime()
    {
        return laps > 0 ? (float)(total / laps) : 0;
    }

  private:
    static double now()
    {
        timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);
        return time.tv_sec * 1e3 + time.tv_nsec * 1e-6;
    }

    double started, total;
    int laps;
    bool is_running;
};

inline bool sdkCreateTimer(StopWatchInterface **timer)
{
    *timer = new StopWatchLinux;
    return true;
}

inline bool sdkDeleteTimer(StopWatchInterface **timer)
{
    delete *timer;
    *timer = NULL;
    return true;
}

inline bool sdkStartTimer(StopWatchInterface **timer)
{
    if (*timer)
        (*timer)->start();
    return true;
}

inline bool sdkStopTimer(StopWatchInterface **timer)
{
    if (*timer)
        (*timer)->stop();
    return true;
}

inline bool sdkResetTimer(StopWatchInterface **timer)
{
    if (*timer)
        (*timer)->reset();
    return true;
}

inline float sdkGetTimerValue(StopWatchInterface **timer)
{
    return *timer ? (*timer)->getTime() : 0;
}

inline float sdkGetAverageTimerValue(StopWatchInterface **timer)
{
    return *timer ? (*timer)->getAverageTime() : 0;
}

#endif
