#include <stdio.h>
#include <string>

static int failures;

#define EXPECT(...) ((__VA_ARGS__) || (failures++, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))
#define GIVES(call, result) EXPECT((int)(call) == (int)(result))
#define OK(call) GIVES(call, 0)

static int finish()
{
    puts(failures ? "some failed" : "all passed");
    return failures > 0;
}
