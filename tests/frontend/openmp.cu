// OpenMP in a device source runs on gcc's runtime, in one team with the files that gcc compiles.
// RUN: %nvcc -Xcompiler -fopenmp -c %s -o %t.o
// RUN: g++ -fopenmp -c -x c++ %s -o %t.team.o
// RUN: g++ %t.o %t.team.o -L%home/cuda/lib64 -lcudart_static -lgomp -o %t
// RUN: env OMP_SCHEDULE=guided,2 %t | FileCheck %s --match-full-lines
#include <omp.h>
#include <string>

int gcc_thread_number();
void gcc_parallel(int threads, void (*body)());

#ifndef __CUDACC__
int gcc_thread_number() { return omp_get_thread_num(); }

void gcc_parallel(int threads, void (*body)())
{
#pragma omp parallel num_threads(threads)
    body();
}
#else
#ifndef _OPENMP
#error both passes must see _OPENMP
#endif

static int orphan_sum;

static void orphan()
{
#pragma omp for reduction(+ : orphan_sum)
    for (int i = 1; i <= 100; i++)
        orphan_sum += i;
}

static int fibonacci(int n)
{
    if (n < 2)
        return n;
    int a, b;
#pragma omp task shared(a) if (n > 4)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

#define PRAGMA(text) _Pragma(#text)
#define SUM(type, count, ...)                                                                \
    {                                                                                        \
        long sum = 0;                                                                        \
        type last = 0;                                                                       \
        PRAGMA(omp parallel for num_threads(3) reduction(+ : sum) lastprivate(last) __VA_ARGS__) \
        for (type i = 0; i < count; i++)                                                     \
            sum += last = i;                                                                 \
        printf("%ld %ld\n", sum, (long)last);                                                \
    }

int main()
{
    int members = 0;
#pragma omp parallel num_threads(4)
#pragma omp critical
    members |= 1 << gcc_thread_number();
    gcc_parallel(3, orphan);
    printf("%d %d\n", members, orphan_sum);
    // CHECK: 15 5050

    SUM(int, 100)
    SUM(unsigned, 100, schedule(static, 7))
    SUM(long, 100, schedule(dynamic, 3))
    SUM(size_t, 100, schedule(guided))
    SUM(int, 100, schedule(runtime))
    SUM(int, 100, if (members == 0))
    // CHECK-COUNT-6: 4950 99
    SUM(unsigned, 2)
    // CHECK-NEXT: 1 1

    std::string order;
#pragma omp parallel for ordered schedule(dynamic) num_threads(3)
    for (int i = 0; i < 8; i++) {
#pragma omp ordered
        order += 'a' + i;
    }
    puts(order.c_str());
    // CHECK-NEXT: abcdefgh

    int copies = 0, sections = 0, masters = 0, result = 0, chain = 1;
#pragma omp parallel num_threads(3)
    {
        int value = 0;
#pragma omp single copyprivate(value)
        value = 7;
#pragma omp atomic
        copies += value;
#pragma omp sections reduction(+ : sections)
        {
            sections += 1;
#pragma omp section
            sections += 10;
        }
#pragma omp master
        masters++;
#pragma omp single
        {
            result = fibonacci(12);
#pragma omp task depend(out : chain) firstprivate(order)
            chain += order.size();
#pragma omp task depend(inout : chain)
            chain *= 2;
        }
    }
    printf("%d %d %d %d %d\n", copies, sections, masters, result, chain);
    // CHECK-NEXT: 21 11 1 144 18
}
#endif
