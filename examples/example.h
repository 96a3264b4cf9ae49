// What the examples share: random numbers, a stopwatch and the report.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

[[noreturn]] inline void fail(const char *message)
{
    fprintf(stderr, "error: %s\n", message);
    exit(EXIT_FAILURE);
}

inline float random_fraction()
{
    return rand() / float(RAND_MAX);
}

// The best of three runs. A kernel's first run ever also compiles it for this machine.
template <typename Work> double best_milliseconds(Work work)
{
    using clock = std::chrono::steady_clock;
    auto best = clock::duration::max();
    for (int run = 0; run < 3; run++) {
        auto start = clock::now();
        work();
        best = std::min(best, clock::now() - start);
    }
    return std::chrono::duration<double, std::milli>(best).count();
}

// Returns the exit status.
inline int report(int right, int count, double kernel_ms, double loop_ms)
{
    printf("check       %s: %d of %d results agree\n", right == count ? "PASSED" : "FAILED", right, count);
    printf("plain loop  %.2f ms, on one core\n", loop_ms);
    printf("kernel      %.2f ms, %.2f times as fast\n", kernel_ms, loop_ms / kernel_ms);
    return right == count ? EXIT_SUCCESS : EXIT_FAILURE;
}
