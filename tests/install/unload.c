/* A user's program that loads the shared library, and closes it while a stream's thread runs. */
#include <uni20/uni20.h>

#include <dlfcn.h>
#include <stdio.h>

#define LOAD(library, name) ((__typeof__(&(name)))dlsym(library, #name))

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library) {
        fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "usage: unload LIBRARY");
        return 1;
    }
    const char *(*last_error)(void) = LOAD(library, uni20_last_error);
    uni20_status (*destroy_stream)(uni20_stream *) = LOAD(library, uni20_stream_destroy);
    uni20_status (*close_device)(uni20_device *) = LOAD(library, uni20_device_close);
    uni20_device *device;
    uni20_stream *stream;
    if (LOAD(library, uni20_device_open)(&device, "host") ||
        LOAD(library, uni20_stream_create)(&stream, device) || dlclose(library) ||
        destroy_stream(stream) || close_device(device)) {
        fprintf(stderr, "%s\n", last_error());
        return 1;
    }
    return 0;
}
