/* The program's kernels store to a word, and the driver's node goes by a handle of its own. A kernel of one
 * thread passes the value on, before the node and at the end of a loop's body.
 *
 * Drivers before CUDA 12.4 lack these calls, and those before 12.8 lack `else` and switches. Whatever the
 * driver refuses is reported as work that cannot be recorded. */
#include "runtime/nvidia/conditionals.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/nvidia/cards.h"
#include "runtime/nvidia/queues.h"
#include "runtime/support.h"

#include <dlfcn.h>

enum { CONDITIONAL_NODE = 13, RELAXED_CAPTURE = 2, REPLACE_DEPENDENCIES = 1 };

#define ASK(call) TRY(judge(call))

struct card_conditional {
    int node_kind, reserved[3];
    uint64_t handle;
    int kind;
    unsigned body_count;
    struct card_graph **bodies;
    struct context *context;
    uint64_t padding[26];
};

static struct {
    enum status (*get_context)(struct context **context);
    enum status (*look)(struct card_stream *stream, int *state, uint64_t *id, struct card_graph **graph,
                        void ***frontier, size_t *count);
    enum status (*create_handle)(uint64_t *handle, struct card_graph *graph, struct context *context,
                                 unsigned initial, unsigned flags);
    enum status (*add_node)(void **node, struct card_graph *graph, void **dependencies, size_t count,
                            struct card_conditional *parameters);
    enum status (*set_frontier)(struct card_stream *stream, void **nodes, size_t count, unsigned flags);
    enum status (*capture_into)(struct card_stream *stream, struct card_graph *graph, void **dependencies,
                                void *edges, size_t count, int mode);
} calls;

static const char relay_text[] = ".version 8.0\n"
                                 ".target sm_75\n"
                                 ".address_size 64\n"
                                 ".extern .func cudaGraphSetConditional(.param .b64 a, .param .b32 b);\n"
                                 ".visible .entry relay(.param .u64 handle, .param .u64 word) {\n"
                                 "  .reg .b64 %handle, %word;\n"
                                 "  .reg .b32 %value;\n"
                                 "  ld.param.u64 %handle, [handle];\n"
                                 "  ld.param.u64 %word, [word];\n"
                                 "  ld.volatile.u32 %value, [%word];\n"
                                 "  {\n"
                                 "    .param .b64 first;\n"
                                 "    .param .b32 second;\n"
                                 "    st.param.b64 [first], %handle;\n"
                                 "    st.param.b32 [second], %value;\n"
                                 "    call.uni cudaGraphSetConditional, (first, second);\n"
                                 "  }\n"
                                 "  ret;\n"
                                 "}\n";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct relay {
    struct card_function *function;
    unsigned resets; /* of the context, when it was loaded */
} relays[MAX_CONTEXTS];

static enum status judge(enum status answer)
{
    if (answer)
        log_print(LOG_LAUNCH, "the NVIDIA driver refuses a conditional node, with error %d", answer);
    return answer ? STATUS_StreamCaptureUnsupported : STATUS_OK;
}

static bool find_calls(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
#define FIND(call, symbol) (*(void **)&calls.call = dlsym(library, symbol))
    return library && FIND(get_context, "cuCtxGetCurrent") && FIND(look, "cuStreamGetCaptureInfo_v2") &&
           FIND(create_handle, "cuGraphConditionalHandleCreate") && FIND(add_node, "cuGraphAddNode") &&
           FIND(set_frontier, "cuStreamUpdateCaptureDependencies") &&
           FIND(capture_into, "cuStreamBeginCaptureToGraph");
#undef FIND
}

static enum status find_relay(struct card_function **function)
{
    HOLD(&lock);
    REQUIRE(calls.capture_into || find_calls(), StreamCaptureUnsupported);
    struct relay *relay = &relays[context_current()];
    if (!relay->function || relay->resets != card_resets(context_current())) {
        struct card_module *module;
        ASK(driver.ModuleLoadDataEx(&module, relay_text, 0, NULL, NULL));
        ASK(driver.ModuleGetFunction(&relay->function, module, "relay"));
        relay->resets = card_resets(context_current());
    }
    *function = relay->function;
    return STATUS_OK;
}

static enum status pass_on(const struct conditional *conditional, uint64_t handle, struct card_stream *stream)
{
    struct card_function *function;
    TRY(find_relay(&function));
    ASK(driver.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream,
                            (void *[]){&handle, (void *)&conditional->word}, NULL));
    return STATUS_OK;
}

static enum status fill_body(const struct conditional *conditional, const struct card_conditional *node,
                             unsigned body, struct queue *queue)
{
    struct card_stream *stream;
    TRY(queue_enter(&stream, queue));
    ASK(calls.capture_into(stream, node->bodies[body], NULL, NULL, 0, RELAXED_CAPTURE));
    enum status status = conditional->record_body(conditional, body, queue);
    if (!status && conditional->kind == CONDITIONAL_WHILE)
        status = pass_on(conditional, node->handle, stream);
    ASK(driver.StreamEndCapture(stream, &(struct card_graph *){NULL}));
    return status;
}

static enum status add_node(struct card_conditional *node, const struct conditional *conditional,
                            struct card_stream *stream)
{
    struct card_graph *graph;
    void **frontier, *added;
    size_t count;
    ASK(calls.get_context(&node->context));
    ASK(calls.look(stream, &(int){0}, NULL, &graph, NULL, NULL));
    ASK(calls.create_handle(&node->handle, graph, node->context, 0, 0));
    TRY(pass_on(conditional, node->handle, stream));
    ASK(calls.look(stream, &(int){0}, NULL, &graph, &frontier, &count));
    ASK(calls.add_node(&added, graph, frontier, count, node));
    ASK(calls.set_frontier(stream, &added, 1, REPLACE_DEPENDENCIES));
    return STATUS_OK;
}

enum status conditionals_record(struct queue *queue, const struct conditional *conditional)
{
    struct card_stream *stream;
    struct card_conditional node = {CONDITIONAL_NODE, .kind = conditional->kind,
                                    .body_count = conditional->body_count};
    TRY(queue_enter(&stream, queue));
    TRY(find_relay(&(struct card_function *){NULL}));
    TRY(add_node(&node, conditional, stream));
    struct queue *inner = queue_create(QUEUE_INDEPENDENT);
    REQUIRE(inner, MemoryAllocation);
    enum status status = STATUS_OK;
    for (unsigned i = 0; !status && i < conditional->body_count; i++)
        status = fill_body(conditional, &node, i, inner);
    queue_destroy(inner);
    return status;
}
