/* Messages, and the way back to the source tree. */
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>

#include "bench/figures.h"

static void print_line(const char *prefix, const char *format, va_list arguments)
{
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void bench_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("bench/run: ", format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

char *bench_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        bench_fail("out of memory");
    return text;
}

/* The path of bench/NAME in the tree at `source`, as seen from the folder `build`; or NULL. */
static char *look_in(const char *build, const char *source, const char *name)
{
    char *path = bench_format("%s/%s/bench/%s", source[0] == '/' ? "" : build, source, name);
    char *found = realpath(path, NULL);
    free(path);
    return found;
}

char *bench_build_folder(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        bench_fail("cannot read /proc/self/exe");
    return dirname(dirname(program)); /* shortens an absolute path in place */
}

char *bench_find(const char *name)
{
    char *build = bench_build_folder();

    /* The tree may have been copied since it was configured, so its usual places come first. */
    const char *const sources[] = {".", "..", "../..", BENCH_SOURCE_TREE};
    for (size_t i = 0; i < sizeof sources / sizeof sources[0]; ++i) {
        char *path = look_in(build, sources[i], name);
        if (path) {
            free(build);
            return path;
        }
    }
    bench_fail("cannot find bench/%s above %s or in %s", name, build, BENCH_SOURCE_TREE);
}
