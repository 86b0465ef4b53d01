#include "program.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char common_usage[] =
    "  --device NAME  cuda[:N], host[:N] or auto (default: $UNI20_DEVICE, else auto)\n"
    "  --help         show this text\n";

void (*on_failure)(int exit_status);

static _Noreturn void fail(int exit_status)
{
    if (on_failure)
        on_failure(exit_status);
    exit(exit_status);
}

void die(const char *message)
{
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    fail(EXIT_FAILURE);
}

void die_with(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    die(message);
}

void check(uni20_status status)
{
    if (status != UNI20_OK)
        die(uni20_last_error());
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory)
        die("out of host memory");
    return memory;
}

double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputs("; see --help\n", stderr);
    va_end(arguments);
    fail(2);
}

static void read_number(const program_option *option, const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    const bool in_range = end != text && !*end && value >= option->least && value <= option->most;
    if (!in_range || (option->whole && value != floor(value)))
        refuse("%s needs a %snumber from %.10g to %.10g, not '%s'", option->name,
               option->whole ? "whole " : "", option->least, option->most, text);
    if (option->whole)
        *option->whole = (int64_t)value;
    else
        *option->real = value;
}

static void read_value(const program_option *option, const char *text)
{
    const char *const *choice = option->choices;
    while (choice && *choice && strcmp(*choice, text) != 0)
        ++choice;
    if (choice && !*choice)
        refuse("%s cannot be '%s'", option->name, text);
    if (option->flag)
        *option->flag = true;
    else if (option->text)
        *option->text = text;
    else
        read_number(option, text);
}

void offer_help(int argc, char **argv, const char *usage)
{
    static const struct option help[] = {{"help", no_argument, NULL, 'h'}, {0}};
    optind = 0;
    for (int found; (found = getopt_long(argc, argv, "-:", help, NULL)) != -1;)
        if (found == 'h') {
            printf("%s%s", usage, common_usage);
            exit(EXIT_SUCCESS);
        }
}

/* What getopt_long() returns for an option. The values lie past every character's. */
enum {
    DEVICE_OPTION = 256,
    FIRST_OWN_OPTION
};

const char *read_options(int argc, char **argv, const program_option *options, int count)
{
    struct option table[MOST_OPTIONS + 2] = {0};
    for (int k = 0; k < count; ++k)
        table[k] = (struct option){options[k].name + strlen("--"),
                                   options[k].flag ? no_argument : required_argument, NULL,
                                   FIRST_OWN_OPTION + k};
    table[count] = (struct option){"device", required_argument, NULL, DEVICE_OPTION};

    const char *name = getenv("UNI20_DEVICE");
    unsigned given = 0;
    optind = 0;
    for (int found, at = 1; (found = getopt_long(argc, argv, "-:", table, NULL)) != -1;
         at = optind) {
        if (found >= FIRST_OWN_OPTION) {
            read_value(&options[found - FIRST_OWN_OPTION], optarg);
            given |= 1U << (found - FIRST_OWN_OPTION);
        } else if (found == DEVICE_OPTION) {
            name = optarg;
        } else {
            refuse(found == ':' ? "%s needs a value" : "'%s' is not an option", argv[at]);
        }
    }
    if (optind < argc)
        refuse("'%s' is not an option", argv[optind]);
    for (int k = 0; k < count; ++k)
        if (options[k].required && !(given & 1U << k))
            refuse("%s is required", options[k].name);
    return name && *name ? name : "auto";
}

uni20_device *start_program(int argc, char **argv, const char *usage, const program_option *options,
                            int count)
{
    offer_help(argc, argv, usage);
    uni20_device *device;
    check(uni20_device_open(&device, read_options(argc, argv, options, count)));
    return device;
}

void finish_program(uni20_device *device)
{
    check(uni20_device_close(device));
    if (fflush(stdout) != 0)
        die("cannot write to standard output");
}
