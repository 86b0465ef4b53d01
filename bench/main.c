/* bench/run: measures the library's figures, each beside its baseline. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "bench/figures.h"

enum {
    EXIT_USAGE = 2
};

static void print_usage(FILE *file)
{
    fputs("Usage: bench/run [--permute-cases FILE] [--contract-cases FILE]\n"
          "                 [--sector-cases FILE] [FIGURE...]\n"
          "Measures the figures, or all of them, on the first GPU. A FIGURE may be a shell\n"
          "pattern, such as 'permute_*'. Standard output gets `figure<TAB>value` lines, and\n"
          "standard error the detail. Fails if a result is wrong or a figure goes unmeasured.\n"
          "\n"
          "  --permute-cases FILE   shapes to permute, in the form of bench/permute_cases.txt\n"
          "  --contract-cases FILE  contractions, in the form of bench/contract_cases.txt\n"
          "  --sector-cases FILE    lists to factorize, in the form of bench/sector_cases.txt\n"
          "  --help                 print this text\n"
          "\n"
          "PyTorch baselines run under $PYTHON, else python3. The figures:\n",
          file);
    bench_list(file);
}

static void parse_options(bench_setup *setup, int argc, char **argv)
{
    static const struct option options[] = {
        {"permute-cases", required_argument, NULL, 'p'},
        {"contract-cases", required_argument, NULL, 'c'},
        {"sector-cases", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option != 'p' && option != 'c' && option != 's') {
            print_usage(option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
        *(option == 'p'   ? &setup->permute_cases
          : option == 'c' ? &setup->contract_cases
                          : &setup->sector_cases) = optarg;
    }
}

static void select_figures(char **patterns, int count)
{
    if (count == 0)
        bench_select("*");
    for (int i = 0; i < count; ++i) {
        if (!bench_select(patterns[i])) {
            bench_note("bench/run: unknown figure '%s'. The figures:", patterns[i]);
            bench_list(stderr);
            exit(EXIT_USAGE);
        }
    }
}

static void require_readable(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file || (getc(file) == EOF && ferror(file)))
        bench_fail("cannot read %s: %s", path, strerror(errno));
    fclose(file);
}

/* Checks the file that was given, or else finds the default if it is needed, for free(). */
static char *settle_cases(const char **path, const char *figures, const char *name)
{
    char *found = !*path && bench_wants(figures) ? bench_find(name) : NULL;
    if (found)
        *path = found;
    if (*path)
        require_readable(*path);
    return found;
}

static uni20_device *open_gpu(void)
{
    uni20_device *device;
    uni20_device_properties properties = {.struct_size = sizeof properties};
    if (uni20_device_open(&device, "cuda") != UNI20_OK ||
        uni20_device_get_properties(&properties, device) != UNI20_OK)
        bench_fail("the figures need a GPU, and none can be used (%s)", uni20_last_error());
    bench_note("%s: %s", uni20_device_name(device), properties.model);
    return device;
}

int main(int argc, char **argv)
{
    bench_setup setup = {0};
    parse_options(&setup, argc, argv);
    select_figures(argv + optind, argc - optind);

    char *permutes = settle_cases(&setup.permute_cases, "permute_*", "permute_cases.txt");
    setup.floor_cases = setup.contract_cases;
    char *contractions =
        settle_cases(&setup.contract_cases, "contract_@(mean|worst)", "contract_cases.txt");
    char *sectors =
        settle_cases(&setup.sector_cases, "sector_@(eigh|split|svd|qr)", "sector_cases.txt");

    setup.device = open_gpu();
    bool complete = bench_measure(&setup);
    if (uni20_device_close(setup.device) != UNI20_OK)
        bench_fail("%s", uni20_last_error());
    free(permutes);
    free(contractions);
    free(sectors);
    return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}
