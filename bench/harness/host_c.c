/* The hand-port baseline: the "device" is the case's own reference, built with OpenMP. */
#include "case.h"
#include <string.h>

int device_open(const Case *c)
{
    return c->reference != NULL;
}
void device_write(const Case *c, int arg, const void *from)
{
    memcpy(c->arg[arg].data, from, c->arg[arg].bytes);
}
void device_read(const Case *c, int arg, void *to)
{
    memcpy(to, c->arg[arg].data, c->arg[arg].bytes);
}
void device_launch(const Case *c)
{
    c->reference();
}
void device_close(const Case *c)
{
    (void)c;
}
