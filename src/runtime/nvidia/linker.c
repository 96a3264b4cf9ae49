#include "runtime/nvidia/linker.h"

#include "common/log.h"
#include "runtime/support.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

enum { INPUT_PTX = 1, INPUT_LIBRARY = 4 };

bool linker_is_needed(const struct image *image)
{
    return strstr(image->ptx, "__cudaCDP2") != NULL;
}

/* Heddle's own archive of that name is empty. */
static bool is_library(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && (size_t)about.st_size > KIB;
}

static char *find_library(void)
{
    const char *choice = getenv("HEDDLE_CUDADEVRT");
    if (choice && *choice)
        return is_library(choice) ? strdup(choice) : NULL;
    glob_t found;
    char *path = NULL;
    glob("/usr/{local/cuda/lib64,local/cuda-*/lib64,lib/*-linux-gnu}/libcudadevrt.a", GLOB_BRACE, NULL,
         &found);
    for (size_t i = 0; !path && i < found.gl_pathc; i++)
        path = is_library(found.gl_pathv[i]) ? strdup(found.gl_pathv[i]) : NULL;
    globfree(&found);
    return path;
}

static enum status link_and_load(struct card_module **module, struct card_link *link,
                                 const struct image *image, const char *library)
{
    void *linked;
    size_t bytes;
    TRY(driver.LinkAddData(link, INPUT_PTX, image->ptx, image->ptx_size, "heddle", 0, NULL, NULL));
    TRY(driver.LinkAddFile(link, INPUT_LIBRARY, library, 0, NULL, NULL));
    TRY(driver.LinkComplete(link, &linked, &bytes));
    return driver.ModuleLoadDataEx(module, linked, 0, NULL, NULL);
}

enum status linker_load(struct card_module **module, const struct image *image, unsigned count, int *options,
                        void **values)
{
    AUTO_FREE char *library = find_library();
    if (!library) {
        log_always(
            "on a GPU, launches from kernels need libcudadevrt.a from NVIDIA's toolkit, release 12 or later; "
            "install it, set HEDDLE_CUDADEVRT to that file, or set HEDDLE_DEVICE=cpu");
        return STATUS_NotSupported;
    }
    struct card_link *link;
    TRY(driver.LinkCreate(count, options, values, &link));
    enum status status = link_and_load(module, link, image, library);
    driver.LinkDestroy(link);
    return status;
}
