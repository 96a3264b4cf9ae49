// What the BANG C examples share: moving vectors to and from the card, and timing a launch.
#pragma once

#include "../example.h"

#include <bang.h>
#include <vector>

inline std::vector<float> random_vector(size_t count)
{
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), random_fraction);
    return values;
}

// A vector's copy on the card.
class Buffer
{
  public:
    explicit Buffer(const std::vector<float> &values)
    {
        CNRT_CHECK(cnrtMalloc(&memory, values.size() * sizeof(float)));
        CNRT_CHECK(
            cnrtMemcpy(memory, (void *)values.data(), values.size() * sizeof(float), cnrtMemcpyHostToDev));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer()
    {
        cnrtFree(memory);
    }
    operator float *() const
    {
        return (float *)memory;
    }

  private:
    void *memory;
};

// Returns the exit status.
inline int compare(float *memory, const std::vector<float> &expected, double kernel_ms, double loop_ms)
{
    std::vector<float> results(expected.size());
    CNRT_CHECK(cnrtMemcpy(results.data(), memory, results.size() * sizeof(float), cnrtMemcpyDevToHost));
    int right = 0;
    for (size_t i = 0; i < results.size(); i++)
        right += fabsf(results[i] - expected[i]) <= 1e-4f * fabsf(expected[i]);
    return report(right, results.size(), kernel_ms, loop_ms);
}

// A task for each core of the card, in the shape that suits UNION1: a cluster to each row.
inline cnrtDim3_t all_cores()
{
    int cores, clusters;
    CNRT_CHECK(cnrtDeviceGetAttribute(&cores, cnrtAttrMcorePerCluster, 0));
    CNRT_CHECK(cnrtDeviceGetAttribute(&clusters, cnrtAttrClusterCount, 0));
    return {(unsigned)cores, (unsigned)clusters, 1};
}

template <typename Launch> double kernel_milliseconds(Launch launch)
{
    cnrtQueue_t queue;
    CNRT_CHECK(cnrtQueueCreate(&queue));
    double best = best_milliseconds([&] {
        launch(queue);
        CNRT_CHECK(cnrtGetLastError());
        CNRT_CHECK(cnrtQueueSync(queue));
    });
    CNRT_CHECK(cnrtQueueDestroy(queue));
    return best;
}
