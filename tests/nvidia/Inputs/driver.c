/* Stands in for NVIDIA's driver, to test what one real card cannot: an old driver, no card, several cards.
 * It runs no kernel, and says what it is asked. FAKE_VERSION, FAKE_CARDS and FAKE_CAPABILITY shape it.
 * With FAKE_LISTING it prints the PTX that it is given, and with FAKE_UNLOADING when that goes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(misc-use-internal-linkage)

static _Thread_local intptr_t card_now;

static int setting(const char *name, int otherwise)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static int attribute(int number)
{
    switch (number) {
    case 1:
    case 2:
    case 3: return 1024;
    case 4: return 64;
    case 6:
    case 7: return 65535;
    case 75: return setting("FAKE_CAPABILITY", 90) / 10;
    case 76: return setting("FAKE_CAPABILITY", 90) % 10;
    default: return 1 << 16;
    }
}

#define CALL(name, parameters, ...) \
    int cu##name parameters         \
    {                               \
        __VA_ARGS__;                \
        return 0;                   \
    }
#define SAY(what) printf("card %d: " what "\n", (int)card_now)

// clang-format off
CALL(DriverGetVersion, (int *version), *version = setting("FAKE_VERSION", 13000))
CALL(Init, (void), if (setting("FAKE_CARDS", 2) == 0) return 100)
CALL(DeviceGetCount, (int *count), *count = setting("FAKE_CARDS", 2))
CALL(DeviceGet, (int *card, int ordinal), *card = ordinal)
CALL(DeviceGetName, (char *name, int size, int card), snprintf(name, size, "Fake %d", card))
CALL(DeviceGetAttribute, (int *value, int number), *value = attribute(number))
CALL(DevicePrimaryCtxRetain, (intptr_t *context, int card), *context = card + 1)
CALL(DevicePrimaryCtxReset_v2, (int card), printf("card %d: reset\n", card))
CALL(CtxSetCurrent, (intptr_t context), card_now = context - 1)
CALL(CtxEnablePeerAccess, (intptr_t peer), printf("card %d: reach %d\n", (int)card_now, (int)peer - 1))
CALL(MemAlloc_v2, (void **memory, size_t bytes), SAY("allocate"); *memory = malloc(bytes))
CALL(MemFree_v2, (void *memory), SAY("free"); free(memory))
CALL(ModuleLoadDataEx, (void **module, char *text), SAY("load"); *module = text; if (setting("FAKE_LISTING", 0)) puts(text))
CALL(ModuleUnload, (void), if (setting("FAKE_UNLOADING", 0)) SAY("unload"))
CALL(ModuleGetFunction, (void **function, char *text, char *name), *function = strstr(text, name); if (!*function) return 500)
CALL(FuncGetAttribute, (int *value), *value = 1024)
CALL(StreamCreateWithPriority, (void **stream, unsigned flags, int priority), *stream = stream; if (priority) printf("priority %d, flags %u\n", priority, flags))
CALL(StreamSetAttribute, (void *stream, int attribute, const int *value), if (stream && attribute == 8) printf("priority %d\n", *value))
CALL(MemHostRegister_v2, (void), SAY("pin"))
CALL(MemHostUnregister, (void), SAY("unpin"))
CALL(MemcpyHtoD_v2, (void), SAY("write"))
CALL(ModuleGetGlobal_v2, (void **address), *address = &card_now)
CALL(LaunchKernel, (void), SAY("launch"))
// clang-format on

// NOLINTEND(misc-use-internal-linkage)
