/* The primitives on an NVIDIA GPU. The compiler lowers the counting barrier, and the reductions where the
 * card has them; elsewhere those of ../warp.c serve. */
#include <heddle/device/primitives.h>

/* The driver supplies these. */
int vprintf(const char *format, const void *arguments);
void *malloc(unsigned long bytes);
void free(void *memory);
void __assertfail(const char *expression, const char *file, unsigned line, const char *function,
                  unsigned long character_bytes);

#define PRIMITIVE(name, kind, result, parameters) __HEDDLE_KIND_##kind result __heddle_##name parameters;
#include "common/primitives.def"
#undef PRIMITIVE

#define PRIMITIVE(result, name, parameters, body)                    \
    __attribute__((always_inline)) result __heddle_##name parameters \
    {                                                                \
        body;                                                        \
    }
#define SHARED __attribute__((address_space(3)))
#define REGISTER(name, special) PRIMITIVE(unsigned, name, (void), return __nvvm_read_ptx_sreg_##special())
#define AXES(name, special) \
    REGISTER(name##_x, special##_x) REGISTER(name##_y, special##_y) REGISTER(name##_z, special##_z)

/* A shuffle's last operand holds the bits of a lane's number that name its segment, and the lane to stop at.
 */
#define SHUFFLE(name, type, mode, last)                                              \
    PRIMITIVE(unsigned, name, (unsigned mask, unsigned value, type lane, int width), \
              return __nvvm_shfl_sync_##mode##_i32(mask, value, lane, (32 - width) << 8 | (last)))

// clang-format off
AXES(thread, tid)
AXES(block, ctaid)
AXES(block_dim, ntid)
AXES(grid_dim, nctaid)
REGISTER(lane, laneid)

SHUFFLE(shuffle, int, idx, 31)
SHUFFLE(shuffle_up, unsigned, up, 0)
SHUFFLE(shuffle_down, unsigned, down, 31)
SHUFFLE(shuffle_xor, int, bfly, 31)

PRIMITIVE(int, is_shared, (const void *pointer), return __nvvm_isspacep_shared(pointer))
PRIMITIVE(int, is_global, (const void *pointer), return __nvvm_isspacep_global(pointer))
PRIMITIVE(int, is_local, (const void *pointer), return __nvvm_isspacep_local(pointer))
PRIMITIVE(int, is_constant, (const void *pointer), return __nvvm_isspacep_const(pointer))
PRIMITIVE(unsigned, shared_offset, (const void *pointer), return (unsigned long)(const SHARED void *)pointer)
PRIMITIVE(void *, shared_address, (unsigned offset), return (void *)(SHARED void *)(unsigned long)offset)
PRIMITIVE(void, barrier, (void), __syncthreads())
PRIMITIVE(void, sync_warp, (unsigned mask), __nvvm_bar_warp_sync(mask))
PRIMITIVE(unsigned, active_mask, (void), return __nvvm_activemask())
PRIMITIVE(unsigned, ballot, (unsigned mask, int predicate), return __nvvm_vote_ballot_sync(mask, predicate))
PRIMITIVE(unsigned, permute, (unsigned mask, unsigned value, unsigned lane), return __heddle_shuffle(mask, value, lane, 32))
PRIMITIVE(unsigned, match_any, (unsigned mask, unsigned long long value), return __nvvm_match_any_sync_i64(mask, value))

PRIMITIVE(int, print, (const char *format, const void *arguments), return vprintf(format, arguments))
PRIMITIVE(void *, allocate, (unsigned long bytes), return malloc(bytes))
PRIMITIVE(void, release, (void *memory), free(memory))
PRIMITIVE(unsigned long long, clock, (void), return __nvvm_read_ptx_sreg_clock64())
PRIMITIVE(void, sleep, (unsigned nanoseconds), __nvvm_nanosleep(nanoseconds))
PRIMITIVE(void, fault, (unsigned kind), (void)kind; __asm__ volatile("trap;" ::: "memory"))
// clang-format on

int __heddle_is_grid_constant(const void *pointer)
{
    int answer;
    __asm__("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(answer) : "l"(pointer));
    return answer;
}

unsigned __heddle_dynamic_shared_bytes(void)
{
    unsigned bytes;
    __asm__("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

/* The driver knows which thread it is. */
void __heddle_fail_assertion(const char *expression, const char *file, unsigned line, const char *function,
                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned thread_x,
                             unsigned thread_y, unsigned thread_z)
{
    (void)block_x, (void)block_y, (void)block_z, (void)thread_x, (void)thread_y, (void)thread_z;
    __assertfail(expression, file, line, function, sizeof(char));
}
