/* processor.h for AArch64. */
#ifndef HEDDLE_PROCESSOR_AARCH64_H
#define HEDDLE_PROCESSOR_AARCH64_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROCESSOR_ADDRESS_BITS 48
#define PROCESSOR_WIDEST_SIMD
#define PROCESSOR_JUMP(slot) "adrp x16, " slot "\nldr x16, [x16, :lo12:" slot "]\nbr x16"
#define PROCESSOR_JUMP_BYTES 16

static inline void processor_write_jump(unsigned char *code, const void *target)
{
    static const uint32_t jump[] = {0x58000050, 0xd61f0200}; /* ldr x16, .+8; br x16 */
    __builtin_memcpy(code, jump, sizeof jump);
    __builtin_memcpy(code + sizeof jump, (const void *)&target, sizeof target);
}

static inline void processor_relax(void)
{
    __asm__ volatile("isb"); /* yield takes no time on most cores */
}

static inline uint64_t processor_save_float_mode(void)
{
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void processor_restore_float_mode(uint64_t saved)
{
    if (processor_save_float_mode() != saved)
        __asm__ volatile("msr fpcr, %0" : : "r"(saved));
}

static inline void processor_set_float_mode(bool flush_denormals)
{
    enum { FLUSH_TO_ZERO = 1 << 24 };
    processor_restore_float_mode(flush_denormals ? FLUSH_TO_ZERO : 0);
}

static inline void *processor_fault_instruction(const ucontext_t *context)
{
    return (void *)context->uc_mcontext.pc;
}

/* Linux puts the syndrome register among the records that follow the general registers. */
static inline bool processor_fault_writes(const ucontext_t *context)
{
    enum { WRITE_NOT_READ = 1 << 6 };
    const struct _aarch64_ctx *record = (const void *)context->uc_mcontext.__reserved;
    while (record->magic && record->magic != ESR_MAGIC)
        record = (const void *)((const char *)record + record->size);
    return record->magic && ((const struct esr_context *)record)->esr & WRITE_NOT_READ;
}

/* The exclusive, ordered and compare-and-swap instructions are one class, and LSE's operations another. */
static inline bool processor_fault_is_atomic(const ucontext_t *context)
{
    uint32_t instruction = *(const uint32_t *)processor_fault_instruction(context);
    return (instruction & 0x3f000000) == 0x08000000 || (instruction & 0x3f200c00) == 0x38200000;
}

static inline bool processor_step(ucontext_t *context, bool is_on)
{
    (void)context, (void)is_on;
    return false;
}

static inline bool processor_grant_key(const ucontext_t *context, int key)
{
    (void)context, (void)key;
    return false;
}

static inline char *processor_openblas_setting(void)
{
    return NULL;
}

#endif
