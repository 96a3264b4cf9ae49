/* The object that a device link makes. The front end defines IMAGE as the path of the linked image, includes
 * this file, and adds an ENTRY for each relocatable object. */

void **__cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFatBinaryEnd(void **module);
void __cudaUnregisterFatBinary(void **module);
int atexit(void (*function)(void));

#ifdef IMAGE
__asm__(".pushsection .nv_fatbin, \"a\"\n.balign 8\nlinked_image: .incbin \"" IMAGE "\"\n.popsection");
#endif
extern const char linked_image[] __attribute__((visibility("hidden")));

/* As clang wraps the image of an ordinary object. */
static const struct {
    int magic, version;
    const void *image, *unused;
} wrapper = {0x466243b1, 1, linked_image, 0};

static void **module;

static void unregister_image(void)
{
    __cudaUnregisterFatBinary(module);
}

__attribute__((used)) static void register_object(void (*register_names)(void **module))
{
    if (!module) {
        module = __cudaRegisterFatBinary(&wrapper);
        atexit(unregister_image);
    }
    register_names(module);
    __cudaRegisterFatBinaryEnd(module);
}

/* Weak, because a static library may bring a device link of its own. */
#define ENTRY(name) \
    void name(void (*)(void **)) __attribute__((weak, visibility("hidden"), alias("register_object")));
