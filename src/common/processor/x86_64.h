/* processor.h for x86-64. */
#ifndef HEDDLE_PROCESSOR_X86_64_H
#define HEDDLE_PROCESSOR_X86_64_H

#include <cpuid.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROCESSOR_ADDRESS_BITS 47
#define PROCESSOR_WIDEST_SIMD __attribute__((target_clones("avx512f", "avx2", "default")))
#define PROCESSOR_JUMP(slot) "jmp *" slot "(%rip)"
#define PROCESSOR_JUMP_BYTES 14

static inline void processor_write_jump(unsigned char *code, const void *target)
{
    static const unsigned char jump[] = {0xff, 0x25, 0, 0, 0, 0}; /* jmp *0(%rip) */
    __builtin_memcpy(code, jump, sizeof jump);
    __builtin_memcpy(code + sizeof jump, (const void *)&target, sizeof target);
}

static inline void processor_relax(void)
{
    __builtin_ia32_pause();
}

static inline void processor_set_float_mode(bool flush_denormals)
{
    enum { ALL_MASKED = 0x1f80, FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40, RAISED = 0x3f };
    unsigned wanted = ALL_MASKED | (flush_denormals ? FLUSH_RESULTS | FLUSH_OPERANDS : 0);
    if ((__builtin_ia32_stmxcsr() & ~RAISED) != wanted)
        __builtin_ia32_ldmxcsr(wanted);
}

/* Here the mode is part of a context, so the switch does both. */
static inline uint64_t processor_save_float_mode(void)
{
    return 0;
}

static inline void processor_restore_float_mode(uint64_t saved)
{
    (void)saved;
}

static inline void *processor_fault_instruction(const ucontext_t *context)
{
    return (void *)context->uc_mcontext.gregs[REG_RIP];
}

static inline bool processor_fault_writes(const ucontext_t *context)
{
    enum { WRITE_FAULT = 0x2 };
    return context->uc_mcontext.gregs[REG_ERR] & WRITE_FAULT;
}

static inline bool processor_fault_is_atomic(const ucontext_t *context)
{
    enum { LOCK_PREFIX = 0xf0 };
    return *(const uint8_t *)processor_fault_instruction(context) == LOCK_PREFIX;
}

static inline bool processor_step(ucontext_t *context, bool is_on)
{
    enum { TRAP_FLAG = 0x100 };
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    return true;
}

/* The thread gets its PKRU back from the XSAVE area, where each key has two bits that forbid. */
static inline bool processor_grant_key(const ucontext_t *context, int key)
{
    enum { XSAVE_LEAF = 13, PKRU_COMPONENT = 9 };
    unsigned bytes = 0, offset = 0, unused = 0;
    if (!__get_cpuid_count(XSAVE_LEAF, PKRU_COMPONENT, &bytes, &offset, &unused, &unused) || !bytes)
        return false;
    uint32_t *rights = (uint32_t *)((char *)context->uc_mcontext.fpregs + offset), before = *rights;
    *rights &= ~(3U << 2 * key);
    return *rights != before;
}

/* A release of OpenBLAS takes any processor that is newer than itself for one without AVX. */
static inline char *processor_openblas_setting(void)
{
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
        return "OPENBLAS_CORETYPE=SkylakeX";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return "OPENBLAS_CORETYPE=Haswell";
    return NULL;
}

#endif
