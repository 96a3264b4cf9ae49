// How the runtime's cost grows. Each case runs at one size and at ten times that, in a process of its own.
// It exits with 1 if a case takes more than thirty times the processor time, or keeps memory that it has
// freed. Arguments name the cases to run.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <malloc.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define OK(call) succeed(call, #call)

static void succeed(cudaError_t status, const char *call)
{
    if (status) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorName(status));
        _exit(2);
    }
}

__global__ void count(int *total)
{
    atomicAdd(total, 1);
}

static int *total;
static cudaStream_t stream;
static cudaEvent_t event;

// Keeps a stream from running anything for as long as it exists, at no cost in processor time.
struct Gate {
    int ends[2];
    explicit Gate(cudaStream_t held)
    {
        OK(pipe(ends) ? cudaErrorOperatingSystem : cudaSuccess);
        auto wait = [](void *end) { (void)!read(*(int *)end, &end, 1); };
        OK(cudaLaunchHostFunc(held, wait, ends));
    }
    ~Gate()
    {
        close(ends[1]);
        OK(cudaDeviceSynchronize());
        close(ends[0]);
    }
};

template <class F> static void in_new_streams(int n, unsigned flags, F work)
{
    for (int i = 0; i < n; i++) {
        cudaStream_t own;
        OK(cudaStreamCreateWithFlags(&own, flags));
        work(own);
        OK(cudaStreamDestroy(own));
    }
}

template <class F> static cudaGraph_t capture(F work)
{
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void run(cudaGraph_t graph)
{
    cudaGraphExec_t executable;
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
}

static cudaGraph_t chain(int n)
{
    return capture([=] {
        for (int i = 0; i < n; i++)
            count<<<1, 1, 0, stream>>>(total);
    });
}

static std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph)
{
    size_t n;
    OK(cudaGraphGetNodes(graph, nullptr, &n));
    std::vector<cudaGraphNode_t> nodes(n);
    OK(cudaGraphGetNodes(graph, nodes.data(), &n));
    return nodes;
}

static void temporary(size_t bytes, cudaStream_t where)
{
    int *memory;
    OK(cudaMallocAsync(&memory, bytes, where));
    count<<<1, 1, 0, where>>>(memory);
    OK(cudaFreeAsync(memory, where));
}

static void streams_behind_legacy(int n)
{
    Gate gate(0);
    in_new_streams(n, 0, [](cudaStream_t own) { count<<<1, 1, 0, own>>>(total); });
}

static void streams_between_legacy(int n)
{
    Gate gate(0);
    in_new_streams(n / 10, 0, [](cudaStream_t own) {
        count<<<1, 1, 0, own>>>(total);
        count<<<1, 1>>>(total);
    });
}

static void streams_in_a_relay(int n)
{
    Gate gate(stream);
    OK(cudaEventRecord(event, stream));
    in_new_streams(n, cudaStreamNonBlocking, [](cudaStream_t own) {
        OK(cudaStreamWaitEvent(own, event));
        count<<<1, 1, 0, own>>>(total);
        OK(cudaEventRecord(event, own));
    });
}

static void host_functions(int n)
{
    Gate gate(0);
    in_new_streams(n, 0, [](cudaStream_t own) { OK(cudaLaunchHostFunc(own, [](void *) {}, nullptr)); });
}

static void events(int n)
{
    std::vector<cudaEvent_t> all(n);
    for (cudaEvent_t &one : all) {
        OK(cudaEventCreate(&one));
        OK(cudaEventRecord(one, stream));
    }
    for (cudaEvent_t one : all)
        OK(cudaEventDestroy(one));
}

static void host_threads(int n)
{
    std::vector<std::thread> threads;
    for (int i = 0; i < n / 30; i++)
        threads.emplace_back([] {
            count<<<1, 1, 0, cudaStreamPerThread>>>(total);
            OK(cudaStreamSynchronize(cudaStreamPerThread));
        });
    for (std::thread &thread : threads)
        thread.join();
}

static void allocations(int n)
{
    std::vector<void *> all(n);
    for (void *&one : all)
        OK(cudaMalloc(&one, 64));
    for (void *one : all)
        OK(cudaFree(one));
}

static void pooled_sizes(int n)
{
    unsigned long long threshold = ~0ULL;
    cudaMemPool_t pool;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
    std::vector<void *> all(n);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < n; i++)
            OK(cudaMallocAsync(&all[i], 1 + (i * 7919L + round) % 4000, stream));
        for (void *one : all) {
            OK(cudaFreeAsync(one, stream));
            OK(cudaStreamSynchronize(stream));
        }
    }
    OK(cudaMemPoolTrimTo(pool, 0));
}

static void pooled_in_streams(int n)
{
    Gate gate(0);
    in_new_streams(n, 0, [](cudaStream_t own) { temporary(256, own); });
}

static void pools(int n)
{
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}};
    for (int i = 0; i < n; i++) {
        cudaMemPool_t pool;
        void *memory;
        OK(cudaMemPoolCreate(&pool, &properties));
        OK(cudaMallocFromPoolAsync(&memory, 256, pool, stream));
        OK(cudaFreeAsync(memory, stream));
        OK(cudaMemPoolDestroy(pool));
        OK(cudaStreamSynchronize(stream));
    }
}

static void graph_temporaries(int n)
{
    run(capture([=] {
        for (int i = 0; i < n; i++)
            temporary(1024 + i, stream);
    }));
}

static void graph_live_blocks(int n)
{
    std::vector<void *> all(n);
    run(capture([&] {
        for (void *&one : all)
            OK(cudaMallocAsync(&one, 256, stream));
        for (void *one : all)
            OK(cudaFreeAsync(one, stream));
    }));
}

static void graph_branches(int n)
{
    cudaEvent_t done;
    OK(cudaEventCreate(&done));
    run(capture([=] {
        count<<<1, 1, 0, stream>>>(total);
        OK(cudaEventRecord(event, stream));
        in_new_streams(n, 0, [=](cudaStream_t own) {
            OK(cudaStreamWaitEvent(own, event));
            count<<<1, 1, 0, own>>>(total);
            OK(cudaEventRecord(done, own));
            OK(cudaStreamWaitEvent(stream, done));
        });
        count<<<1, 1, 0, stream>>>(total);
    }));
    OK(cudaEventDestroy(done));
}

static void graph_node_removal(int n)
{
    cudaGraph_t graph = chain(n);
    for (cudaGraphNode_t node : nodes_of(graph))
        OK(cudaGraphDestroyNode(node));
    OK(cudaGraphDestroy(graph));
}

static void graph_child_updates(int n)
{
    cudaGraph_t parent, child = chain(n), embedded;
    cudaGraphNode_t holder;
    cudaGraphExec_t executable;
    OK(cudaGraphCreate(&parent, 0));
    OK(cudaGraphAddChildGraphNode(&holder, parent, nullptr, 0, child));
    OK(cudaGraphChildGraphNodeGetGraph(holder, &embedded));
    OK(cudaGraphInstantiate(&executable, parent, 0));
    for (cudaGraphNode_t node : nodes_of(embedded))
        OK(cudaGraphNodeSetEnabled(executable, node, 0));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(parent));
    OK(cudaGraphDestroy(child));
}

static void graph_updates(int n)
{
    cudaGraphExec_t executable = nullptr;
    for (int i = 0; i < n; i++) {
        cudaGraphExecUpdateResultInfo outcome;
        cudaGraph_t graph = capture([] { temporary(1024, stream); });
        OK(i ? cudaGraphExecUpdate(executable, graph, &outcome)
             : cudaGraphInstantiate(&executable, graph, 0));
        OK(cudaGraphLaunch(executable, stream));
        OK(cudaGraphDestroy(graph));
    }
    OK(cudaGraphExecDestroy(executable));
}

static void graph_user_objects(int n)
{
    cudaGraph_t graph = chain(1);
    for (int i = 0; i < n; i++) {
        cudaUserObject_t object;
        OK(cudaUserObjectCreate(&object, nullptr, [](void *) {}, 1, cudaUserObjectNoDestructorSync));
        OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    }
    run(graph);
}

static void graphs(int n)
{
    for (int i = 0; i < n; i++)
        run(chain(2));
}

static double seconds_of(void (*work)(int), int n)
{
    clock_t start = clock();
    work(n);
    OK(cudaDeviceSynchronize());
    return double(clock() - start) / CLOCKS_PER_SEC;
}

// What is kept for the next time is no leak, so the heap is measured over a second run of the larger size.
static bool measure(const char *name, void (*work)(int))
{
    enum { SMALL = 3000, LARGE = 10 * SMALL };
    OK(cudaMalloc(&total, sizeof *total));
    OK(cudaStreamCreate(&stream));
    OK(cudaEventCreate(&event));
    seconds_of(work, SMALL / 10);
    double small = seconds_of(work, SMALL), large = seconds_of(work, LARGE);
    size_t before = mallinfo2().uordblks;
    large = std::min(large, seconds_of(work, LARGE));
    double kept = (double(mallinfo2().uordblks) - before) / LARGE;
    bool is_good = large < 30 * small + 0.05 && kept < 32;
    printf("| `%s` | %.1f ms | %.1f ms | %.0f |%s\n", name, small * 1e3, large * 1e3, std::max(kept, 0.0),
           is_good ? "" : " too much");
    return is_good;
}

int main(int argc, char **argv)
{
#define CASE(name)  \
    {               \
        #name, name \
    }
    const struct {
        const char *name;
        void (*work)(int);
    } cases[] = {
        CASE(streams_behind_legacy),
        CASE(streams_between_legacy),
        CASE(streams_in_a_relay),
        CASE(host_functions),
        CASE(events),
        CASE(host_threads),
        CASE(allocations),
        CASE(pooled_sizes),
        CASE(pooled_in_streams),
        CASE(pools),
        CASE(graph_temporaries),
        CASE(graph_live_blocks),
        CASE(graph_branches),
        CASE(graph_node_removal),
        CASE(graph_child_updates),
        CASE(graph_updates),
        CASE(graph_user_objects),
        CASE(graphs),
    };
    puts("| Case | 3,000 | 30,000 | Bytes kept for each |\n|---|---|---|---|");
    bool failed = false;
    for (auto [name, work] : cases) {
        auto names_it = [name = name](const char *argument) { return strcmp(argument, name) == 0; };
        if (argc > 1 && std::none_of(argv + 1, argv + argc, names_it))
            continue;
        int status = 1;
        fflush(stdout);
        if (fork() == 0)
            return !measure(name, work);
        wait(&status);
        failed |= status != 0;
    }
    return failed;
}
