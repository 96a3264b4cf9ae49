// Device memory as a vector, and checks that count their failures.
#include <bang.h>

#include <vector>

static int failures;

#define HOLDS(...) ((__VA_ARGS__) ? 0 : (failures++, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))

template <class T> struct buffer {
    T *memory;
    size_t count;

    buffer(const std::vector<T> &values) : count(values.size())
    {
        CNRT_CHECK(cnrtMalloc(&memory, count * sizeof(T)));
        CNRT_CHECK(cnrtMemcpy(memory, values.data(), count * sizeof(T), cnrtMemcpyHostToDev));
    }
    buffer(size_t count, T value = 0) : buffer(std::vector<T>(count, value))
    {
    }
    operator T *() const
    {
        return memory;
    }
    std::vector<T> read() const
    {
        std::vector<T> values(count);
        CNRT_CHECK(cnrtGetLastError());
        CNRT_CHECK(cnrtSyncDevice());
        CNRT_CHECK(cnrtMemcpy(values.data(), memory, count * sizeof(T), cnrtMemcpyDevToHost));
        return values;
    }
};

template <class T, class Function> std::vector<T> tabulate(int count, Function value)
{
    std::vector<T> values(count);
    for (int i = 0; i < count; i++)
        values[i] = (T)value(i);
    return values;
}

static const cnrtDim3_t one_task = {1, 1, 1};

static int report()
{
    printf("%d failures\n", failures);
    return failures != 0;
}
