#include "frontend/hints.h"

#include "frontend/base/diagnostics.h"
#include "frontend/job.h"

#include <stdio.h>

static const char *find_hint(const struct remark *error)
{
    static const struct {
        const char *pattern, *hint;
    } hints[] = {
        {"^kernel launch from __device__", "nvcc spells that flag -rdc=true"},
        {"^'(thrust|cub|cuda|nv)/.*' file not found",
         "Thrust, CUB and libcu++ are for CUDA, and come from the PyPI package nvidia-cuda-cccl; docs/ptx.md says how to add it"},
        {"^'((cu|mu)(blas|rand|fft|sparse|solver|dnn)|[nm]ccl|npp|nvtx|nvTools).*' file not found",
         "that header belongs to a vendor's library, which Heddle does not have"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (g_regex_match_simple(hints[i].pattern, error->message, G_REGEX_RAW, 0))
            return hints[i].hint;
    g_autofree char *folder = error->file ? g_path_get_dirname(error->file) : NULL;
    if (folder && job_is_vendor_folder(folder))
        return "Heddle lacks a header that this source includes, so it came from NVIDIA's toolkit, and the two do not mix";
    return NULL;
}

void hints_print(const GPtrArray *diagnostics)
{
    g_autoptr(GPtrArray) hints = g_ptr_array_new();
    for (unsigned i = 0; i < diagnostics->len; i++) {
        const struct diagnostic *diagnostic = diagnostics->pdata[i];
        const char *hint = diagnostic->is_error ? find_hint(diagnostic_remark(diagnostic, 0)) : NULL;
        if (hint && !g_ptr_array_find(hints, hint, NULL))
            g_ptr_array_add(hints, (char *)hint);
    }
    for (unsigned i = 0; i < hints->len; i++)
        fprintf(stderr, "%s: note: %s\n", g_get_prgname(), (const char *)hints->pdata[i]);
}
