// System calls, locks and signal handlers of a program whose pages the checker watches.
// RUN: %nvcc %s -o %t
// RUN: not %heddle check --json %t.json %t 2>&1 | FileCheck %s
// RUN: %python %S/Inputs/expect.py %s %t.json
#include <condition_variable>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <sys/socket.h>
#include <sys/uio.h>
#include <thread>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(0)))

const int MANY = 20000; // more than a stream's buffer holds

__managed__ int total;
std::mutex neighbour;
std::condition_variable news;
sigjmp_buf recovery;

__global__ void mark(char *byte)
{
    *byte = 1;
}

__global__ void count()
{
    total++;
}

// The kernel's byte shares its page with the host's.
static void move_beside(char *data, int *ends)
{
    mark<<<1, 1>>>(data);
    char *own = data + 1;
    EXPECT(write(ends[0], own, 9) == 9 && read(ends[1], own, 9) == 9);
    EXPECT(send(ends[0], own, 9, 0) == 9 && recv(ends[1], own, 9, 0) == 9);
    iovec pieces[] = {{own, 4}, {own + 8, 5}};
    msghdr message = {.msg_iov = pieces, .msg_iovlen = 2};
    EXPECT(writev(ends[0], pieces, 2) == 9 && recvmsg(ends[1], &message, 0) == 9);
    FILE *file = tmpfile();
    EXPECT(fwrite(own, 1, MANY, file) == MANY && !fseek(file, 0, SEEK_SET) && fread(own, 1, MANY, file) == MANY);
    EXPECT(std::ifstream("/dev/zero").read(own, MANY).good());
    cudaDeviceSynchronize();
}

// The page closes while the call is blocked, and the call stops short of the kernel's byte.
static void block_beside(char *data, int *ends)
{
    std::thread reader([=] { EXPECT(read(ends[1], data, 100) == 3); });
    usleep(20000);
    mark<<<1, 1>>>(data + 50);
    EXPECT(write(ends[0], "abc", 3) == 3);
    reader.join();
    cudaDeviceSynchronize();

    neighbour.lock();
    count<<<1, 1>>>();
    std::thread waiter([] {
        std::unique_lock<std::mutex> held(neighbour);
        news.wait_for(held, std::chrono::milliseconds(1));
    });
    usleep(20000);
    neighbour.unlock();
    waiter.join();
    cudaDeviceSynchronize();
}

// The program's handler gets its own faults, and none of the checker's.
static void handle_faults(volatile char *data)
{
    signal(SIGSEGV, [](int) { siglongjmp(recovery, 1); });
    static int faults;
    if (sigsetjmp(recovery, true))
        faults++;
    else
        *(volatile char *)(size_t)data[1] = 0;
    mark<<<1, 1>>>((char *)data);
    EXPECT(data[1] == 0 && faults == 1);
    EXPECT(data[0] == 1); // BUG: missing-sync
    cudaDeviceSynchronize();
}

int main()
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    char *pinned, *managed, *device;
    cudaMallocHost(&pinned, MANY + 1), cudaMallocManaged(&managed, MANY + 1), cudaMalloc(&device, 8);
    move_beside(pinned, ends);
    move_beside(managed, ends);
    block_beside(pinned, ends);
    handle_faults(managed);

    mark<<<1, 1>>>(managed + 5000);
    EXPECT(write(ends[0], managed, 6000) == 6000); // BUG: missing-sync
    cudaMemcpyAsync(device, pinned, 8, cudaMemcpyHostToDevice);
    EXPECT(write(ends[0], pinned, 8) == 8);
    EXPECT(read(ends[1], pinned + 4, 8) == 8); // BUG: missing-sync
    EXPECT(write(ends[0], device, 8) == -1); // BUG: device-pointer
    cudaFreeHost(pinned), cudaFree(managed), cudaFree(device);
    // CHECK-NOT: failed
    // CHECK: all done
    // CHECK: the host reads byte 5000 of a managed buffer
    puts("all done");
}
