/* Runs the registered tests, and prints TAP. */
#include "tap.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_HOOKS = 16,
    MAX_FAILURES_SHOWN = 20,
    /* SIGALRM ends a test that hangs, so that the rest of the suite still runs. */
    HANG_SECONDS = 300
};

typedef struct hooks {
    void (*functions[MAX_HOOKS])(void);
    int count;
} hooks;

static tap_test *tests;
static atomic_int failures;
static const char *skip_reason;
static hooks after_test, after_all;

static bool comes_before(const tap_test *a, const tap_test *b)
{
    const int order = strcmp(a->file, b->file);
    return order ? order < 0 : a->line <= b->line;
}

void tap_register(tap_test *test)
{
    /* Constructors run in no promised order. */
    tap_test **link = &tests;
    while (*link && comes_before(*link, test))
        link = &(*link)->next;
    test->next = *link;
    *link = test;
}

static void print_line(const char *prefix, const char *format, va_list arguments)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    for (char *c = text; (c = strchr(c, '\n'));)
        *c = ' ';
    printf("%s%s\n", prefix, text);
}

void tap_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("# ", format, arguments);
    va_end(arguments);
}

void tap_fail(const char *file, int line, const char *format, ...)
{
    if (atomic_fetch_add(&failures, 1) >= MAX_FAILURES_SHOWN)
        return;
    char prefix[512];
    snprintf(prefix, sizeof prefix, "# %s:%d: ", file, line);
    va_list arguments;
    va_start(arguments, format);
    print_line(prefix, format, arguments);
    va_end(arguments);
    if (*uni20_last_error())
        tap_note("    last error: %s", uni20_last_error());
}

void tap_bail_out(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("Bail out! ", format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void tap_skip(const char *reason)
{
    skip_reason = reason;
}

bool tap_failed(void)
{
    return atomic_load(&failures) > 0;
}

static void add_hook(hooks *list, void (*function)(void))
{
    if (list->count == MAX_HOOKS)
        tap_bail_out("more than %d hooks", MAX_HOOKS);
    list->functions[list->count++] = function;
}

static void run_hooks(hooks *list)
{
    while (list->count > 0)
        list->functions[--list->count]();
}

void tap_after_test(void (*function)(void))
{
    add_hook(&after_test, function);
}

void tap_after_all(void (*function)(void))
{
    add_hook(&after_all, function);
}

static bool run_test(const tap_test *test, int number)
{
    atomic_store(&failures, 0);
    alarm(HANG_SECONDS);
    skip_reason = test->obstacle ? test->obstacle() : NULL;
    if (!skip_reason)
        test->run();
    run_hooks(&after_test);
    if (tap_failed())
        printf("not ok %d - %s\n", number, test->name);
    else if (skip_reason)
        printf("ok %d - %s # SKIP %s\n", number, test->name, skip_reason);
    else
        printf("ok %d - %s\n", number, test->name);
    return !tap_failed();
}

static bool has_name(const tap_test *test, const char *name)
{
    return strcmp(test->name, name) == 0 || strcmp(basename(test->file), name) == 0;
}

static void check_name(const char *name)
{
    for (const tap_test *test = tests; test; test = test->next)
        if (has_name(test, name))
            return;
    tap_bail_out("no test is named %s; --list gives the names", name);
}

/* No names at all select every test. */
static bool is_selected(const tap_test *test, char **names)
{
    bool selected = !*names;
    for (; *names && !selected; ++names)
        selected = has_name(test, *names);
    return selected;
}

static bool run_selected(char **names)
{
    for (char **name = names; *name; ++name)
        check_name(*name);
    int count = 0;
    for (const tap_test *test = tests; test; test = test->next)
        count += is_selected(test, names);
    printf("1..%d\n", count);
    bool passed = true;
    int number = 0;
    for (const tap_test *test = tests; test; test = test->next)
        if (is_selected(test, names))
            passed &= run_test(test, ++number);
    return passed;
}

/* Such a program would load gigabytes of kernels, so its tests launch each before they shut a gate.
 */
static bool links_cublas(void)
{
    return dlsym(RTLD_DEFAULT, "cublasCreate_v2") != NULL;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        for (const tap_test *test = tests; test; test = test->next)
            puts(test->name);
        return EXIT_SUCCESS;
    }
    /* CUDA reads both when it starts. By default streams share 8 hardware queues, and a kernel's
     * first launch waits for running work, so a shut gate would hold more than its own stream. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);
    if (!links_cublas())
        setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    bool passed = run_selected(argv + 1);
    atomic_store(&failures, 0);
    run_hooks(&after_all);
    return passed && !tap_failed() ? EXIT_SUCCESS : EXIT_FAILURE;
}
