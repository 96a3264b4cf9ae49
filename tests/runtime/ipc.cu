// Processes share allocations, blocks of pools and events.
// RUN: %nvcc %s -o %t && %t 2>&1 | FileCheck %s && %heddle check %t
// CHECK: cannot open what process {{[0-9]+}} shared: it has been freed
// CHECK: ended before the work that it had recorded in a shared event
#include "Inputs/check.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

const int COUNT = 1 << 20, ROUNDS = 40;
static int line; // to the other process

struct Handles {
    cudaIpcMemHandle_t small, large;
    cudaIpcEventHandle_t event;
    cudaMemPoolPtrExportData block;
    bool has_pool;
};

__global__ void add(int *cell, int amount) { *cell += amount; }

// A descriptor may go with the value.
template <class T> static void talk(bool sends, T &value, int *file = nullptr)
{
    char control[CMSG_SPACE(sizeof(int))] = {};
    iovec part = {&value, sizeof value};
    msghdr message = {nullptr, 0, &part, 1, file ? control : nullptr, file ? sizeof control : 0};
    if (file && sends) {
        *CMSG_FIRSTHDR(&message) = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
        *(int *)CMSG_DATA(CMSG_FIRSTHDR(&message)) = *file;
    }
    if ((sends ? sendmsg(line, &message, 0) : recvmsg(line, &message, MSG_WAITALL)) != sizeof value)
        _exit(2);
    if (file && !sends)
        *file = *(int *)CMSG_DATA(CMSG_FIRSTHDR(&message));
}

static void meet()
{
    char nothing = 0;
    talk(true, nothing);
    talk(false, nothing);
}

static int value_of(const int *cell)
{
    int value = -1;
    OK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void import_block(int file, cudaMemPoolPtrExportData data)
{
    cudaMemPool_t pool;
    int *block;
    OK(cudaMemPoolImportFromShareableHandle(&pool, (void *)(intptr_t)file, cudaMemHandleTypePosixFileDescriptor, 0));
    FAILS(cudaMallocAsync(&block, 4, pool, 0), InvalidValue);
    OK(cudaMemPoolImportPointer((void **)&block, pool, &data));
    add<<<1, 1>>>(block, 3);
    OK(cudaFreeAsync(block, 0));
    OK(cudaMemPoolDestroy(pool));
}

static int guest()
{
    Handles handles;
    int file, *small, *again, *large;
    cudaEvent_t event;
    talk(false, handles, &file);
    OK(cudaIpcOpenMemHandle((void **)&small, handles.small, cudaIpcMemLazyEnablePeerAccess));
    OK(cudaIpcOpenMemHandle((void **)&again, handles.small, cudaIpcMemLazyEnablePeerAccess));
    EQUAL(small == again, true);
    OK(cudaIpcCloseMemHandle(again));
    OK(cudaIpcOpenMemHandle((void **)&large, handles.large, cudaIpcMemLazyEnablePeerAccess));
    OK(cudaIpcOpenEventHandle(&event, handles.event));
    for (int round = 0; round < ROUNDS; round++) {
        meet();
        OK(round % 2 ? cudaEventSynchronize(event) : cudaStreamWaitEvent(0, event));
        add<<<1, 1>>>(small, 1);
        OK(cudaEventRecord(event));
        meet();
    }
    add<<<1, 1>>>(large + COUNT - 1, 2);
    if (handles.has_pool)
        import_block(file, handles.block);
    OK(cudaDeviceSynchronize());
    OK(cudaIpcCloseMemHandle(small));
    OK(cudaIpcCloseMemHandle(large));
    meet();
    meet();
    EQUAL(cudaIpcOpenMemHandle((void **)&large, handles.large, cudaIpcMemLazyEnablePeerAccess) != cudaSuccess, true);
    if (!handles.has_pool) // a card
        return finish();
    if (getuid() == 0 && setuid(65534) == 0)
        FAILS(cudaIpcOpenMemHandle((void **)&small, handles.small, cudaIpcMemLazyEnablePeerAccess), InvalidResourceHandle);
    OK(cudaLaunchHostFunc(0, [](void *) { pause(); }, nullptr));
    OK(cudaEventRecord(event));
    _exit(finish());
}

static int *export_block(int *file, cudaMemPoolPtrExportData *data)
{
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypePosixFileDescriptor, {cudaMemLocationTypeDevice, 0}};
    cudaMemPool_t pool;
    int *block;
    OK(cudaMemPoolCreate(&pool, &properties));
    OK(cudaMallocAsync(&block, 4, pool, 0));
    OK(cudaMemset(block, 0, 4));
    OK(cudaMemPoolExportToShareableHandle(file, pool, cudaMemHandleTypePosixFileDescriptor, 0));
    OK(cudaMemPoolExportPointer(data, block));
    return block;
}

static void host(pid_t child)
{
    Handles handles;
    int file = STDOUT_FILENO, types, status, *small, *neighbour, *large, *block = nullptr;
    cudaEvent_t event;
    for (int **each : {&small, &neighbour}) {
        OK(cudaMalloc(each, 4));
        OK(cudaMemset(*each, 0, 4));
    }
    OK(cudaMalloc(&large, COUNT * sizeof *large));
    OK(cudaMemset(large, 1, COUNT * sizeof *large));
    for (int i = 0; i < 200; i++) // these are running while their page is moved
        add<<<1, 1>>>(neighbour, 1);
    OK(cudaIpcGetMemHandle(&handles.small, small));
    OK(cudaIpcGetMemHandle(&handles.large, large));
    OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    OK(cudaIpcGetEventHandle(&handles.event, event));
    OK(cudaDeviceGetAttribute(&types, cudaDevAttrMemoryPoolSupportedHandleTypes, 0));
    if ((handles.has_pool = types))
        block = export_block(&file, &handles.block);
    talk(true, handles, &file);
    for (int round = 0; round < ROUNDS; round++) {
        add<<<1, 1>>>(small, 100);
        OK(cudaEventRecord(event));
        meet();
        meet();
        OK(cudaStreamWaitEvent(0, event));
    }
    meet();
    EQUAL(value_of(small), 101 * ROUNDS);
    EQUAL(value_of(neighbour), 200);
    EQUAL(value_of(large + COUNT - 1), 0x01010103);
    if (block)
        EQUAL(value_of(block), 3);
    OK(cudaFree(large));
    meet();
    waitpid(child, &status, 0);
    EQUAL(status, 0);
    OK(cudaEventSynchronize(event));
    for (int *each : {small, neighbour, block})
        OK(cudaFree(each));
}

int main()
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pid_t child = fork();
    line = ends[child == 0];
    close(ends[child != 0]);
    if (child == 0)
        return guest();
    host(child);
    return finish();
}
