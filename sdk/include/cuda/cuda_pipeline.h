/* One thread's asynchronous copies to shared memory. Each is done when it returns, which leaves nothing to
 * wait for. */
#ifndef _CUDA_PIPELINE_H_
#define _CUDA_PIPELINE_H_

#ifndef __HEDDLE_FREESTANDING__
#include <stdint.h> /* programs rely on it to come with this header */
#endif

#ifdef __HEDDLE__
/* `bytes` is 4, 8 or 16, and both addresses are aligned to it. The last `zeros` bytes are cleared instead of
 * read. */
__HEDDLE_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0)
{
    to = __builtin_assume_aligned(to, 4);
    __builtin_memcpy(to, __builtin_assume_aligned(from, 4), bytes - zeros);
    __builtin_memset((char *)to + (bytes - zeros), 0, zeros);
}

__HEDDLE_DEVICE void __pipeline_commit()
{
}

__HEDDLE_DEVICE void __pipeline_wait_prior(size_t)
{
}
#endif

#endif
