/* block_dmrg and tebd against exact results. Those that have no formula here come from Bethe's
 * equations or from exact diagonalization. */
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uni20/config.h>

#include "run.h"

/* Gives the number in the last line, which must start with `name`. */
__attribute__((format(printf, 2, 3))) static double result_of(const char *name, const char *format,
                                                              ...)
{
    char command[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    outcome got = run(command);
    char *end = strrchr(got.text, '\n');
    if (end)
        *end = '\0';
    const char *before = strrchr(got.text, '\n'), *last = before ? before + 1 : got.text;
    if (got.status == 0 && strncmp(last, name, strlen(name)) == 0)
        return strtod(last + strlen(name), NULL);
    FAIL("%s gave status %d, and ended with '%s'", command, got.status, last);
    return NAN;
}

static void check_near(const char *what, double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance))
        FAIL("%s gave %.12f, not %.12f", what, got, want);
}

static void check_ground(const char *options, double want)
{
    check_near(options, result_of("energy ", "block_dmrg --model %s", options), want, 1e-8);
}

static void check_quench(const char *options, double want)
{
    check_near(options, result_of("magnetization ", "tebd %s", options), want, 1e-6);
}

TEST_IF(needs_linalg, block_dmrg_finds_the_hubbard_ground_state)
{
    check_ground("hubbard --sites 8 --bond 256", -4.235806999130);
}

TEST_IF(needs_host_linalg, block_dmrg_finds_the_heisenberg_ground_states)
{
    check_ground("spin-half --sites 2 --bond 1", -0.75);
    check_ground("spin-half --sites 20 --bond 64", -8.682473334399);
    check_ground("spin-half --sites 32 --bond 80", -13.997315618224);
    check_ground("spin-one --sites 3 --bond 3", -3);
    check_ground("spin-one --sites 8 --bond 81", -10.124637222359);
}

TEST_IF(needs_gpu, block_dmrg_finds_the_energies_of_a_hundred_spins)
{
    check_ground("spin-half --sites 100 --bond 128", -44.127739893296);
    check_near("spin 1", result_of("energy ", "block_dmrg --model spin-one --sites 100 --bond 256"),
               -138.94008614, 5e-8);
}

TEST_IF(needs_host_linalg, block_dmrg_follows_the_coupling_on_even_and_odd_chains)
{
    check_ground("hubbard --sites 6 --bond 64 --u 0",
                 -4 * (cos(M_PI / 7) + cos(2 * M_PI / 7) + cos(3 * M_PI / 7)));
    check_ground("hubbard --sites 7 --bond 64 --u -8", -27.518321405762);
    check_ground("hubbard --sites 7 --bond 64 --u 40", -0.432564807242);
}

TEST_IF(needs_host_linalg, block_dmrg_prints_each_sweep_and_its_profile)
{
    const outcome got = run("block_dmrg --model spin-one --sites 8 --bond 9 --sweeps 2 --profile");
    CHECK_CONTAINS(got.text, "sweep  2  bond    9  energy -10.1");
    CHECK_CONTAINS(got.text, "full bonds 5\n");
    CHECK(!strstr(got.text, "sweep  3"));
}

static char folder[sizeof "/tmp/uni20-chains-XXXXXX"], path[sizeof folder + sizeof "/file"];

static void remove_scratch(void)
{
    char partial[sizeof path + sizeof ".uni20-partial"];
    (void)snprintf(partial, sizeof partial, "%s.uni20-partial", path);
    (void)remove(partial);
    (void)remove(path);
    CHECK_EQ(rmdir(folder), 0);
}

/* Sets `path` to the name of a file that does not exist, and is removed when the test ends. */
static void make_scratch(void)
{
    memcpy(folder, "/tmp/uni20-chains-XXXXXX", sizeof folder);
    if (!mkdtemp(folder))
        tap_bail_out("cannot make a temporary folder");
    (void)snprintf(path, sizeof path, "%s/file", folder);
    tap_after_test(remove_scratch);
}

static double binary_entropy(double p)
{
    return -p * log(p) - (1 - p) * log(1 - p);
}

/* Of five sites, the up spins fill three levels and the down spins two. An end site's two modes are
 * independent, which gives its entropy. Both directions of the last sweep are tried. */
TEST_IF(needs_host_linalg, block_dmrg_measures_free_fermions)
{
    make_scratch();
    for (int sweeps = 3; sweeps <= 4; ++sweeps) {
        result_of("energy ",
                  "block_dmrg --model hubbard --u 0 --sites 5 --bond 16 --sweeps %d --csv %s",
                  sweeps, path);
        FILE *file = fopen(path, "r");
        char line[256];
        if (!CHECK(file))
            return;
        CHECK_STR(fgets(line, sizeof line, file), "site,sz,n,double_occupancy,entropy\n");
        for (int j = 0; j < 5 && CHECK(fgets(line, sizeof line, file)); ++j) {
            const double sz = pow(sin(M_PI * (j + 1) / 2), 2) / 6, up = 0.5 + sz, down = 0.5 - sz;
            const double want[] = {j, sz, 1, up * down, j == 4 ? 0 : 2 * binary_entropy(2.0 / 3)};
            char *at = line;
            for (int k = 0; k < (j == 1 || j == 2 ? 4 : 5); ++k, ++at)
                check_near(line, strtod(at, &at), want[k], 1e-7);
        }
        CHECK(!fgets(line, sizeof line, file));
        CHECK_EQ(fclose(file), 0);
    }
}

static const char *needs_checkpoints(void)
{
    return UNI20_WITH_HDF5 ? needs_host_linalg() : "this build has no HDF5";
}

static void kill_after_two_sweeps(const char *command)
{
    char line[1024];
    (void)snprintf(line, sizeof line, "echo $$; exec examples/%s --sweeps 100000 --device '%s'",
                   command, test_device_name());
    FILE *output = popen(line, "r"); /* NOLINT(cert-env33-c): the shell tells the process's id */
    if (!output || !fgets(line, sizeof line, output))
        tap_bail_out("cannot run %s", command);
    const pid_t child = (pid_t)strtol(line, NULL, 10);
    for (int i = 0; i < 2; ++i)
        CHECK_CONTAINS(fgets(line, sizeof line, output), "sweep ");
    CHECK(child > 0 && kill(child, SIGKILL) == 0);
    CHECK(pclose(output) != 0);
}

TEST_IF(needs_checkpoints, block_dmrg_resumes_after_a_kill_and_with_a_larger_bond)
{
    char command[256];
    make_scratch();
    (void)snprintf(command, sizeof command,
                   "block_dmrg --model hubbard --sites 7 --bond 16 --checkpoint %s", path);
    kill_after_two_sweeps(command);
    check_message(command, 0, "resuming after sweep ");
    check_near("a larger bond", result_of("energy ", "%s --bond 64", command), -3.583331440309,
               1e-8);

    /* Three sweeps are too few to converge, so only the same state gives the same energy. */
    CHECK_EQ(remove(path), 0);
    const double unbroken = result_of("energy ", "%s --u 30 --sweeps 3", command);
    CHECK_EQ(remove(path), 0);
    for (int sweeps = 1; sweeps < 3; ++sweeps)
        CHECK(result_of("energy ", "%s --u 30 --sweeps %d", command, sweeps) > unbroken + 1e-7);
    check_near("resuming", result_of("energy ", "%s --u 30 --sweeps 3", command), unbroken, 1e-11);

    static const char *const others[][2] = {{"--u 4", "checkpoint of --u 30"},
                                            {"--sites 6", "checkpoint of --sites 7"},
                                            {"--model spin-one", "another --model"}};
    for (int i = 0; i < COUNT_OF(others); ++i) {
        char other[512];
        (void)snprintf(other, sizeof other, "%s %s 2>&1", command, others[i][0]);
        check_message(other, 1, others[i][1]);
    }
}

TEST_IF(needs_checkpoints, block_dmrg_resumed_with_a_smaller_bond_gives_that_bonds_energy)
{
    char command[256], clash[512];
    make_scratch();
    (void)snprintf(command, sizeof command,
                   "block_dmrg --model spin-half --sites 12 --checkpoint %s", path);
    const double wide = result_of("energy ", "%s --bond 32 --sweeps 1", command);
    (void)snprintf(clash, sizeof clash, "%s --bond 32 --csv %s/./file 2>&1", command, folder);
    check_message(clash, 1, "name the same file");
    CHECK(result_of("energy ", "%s --bond 4 --sweeps 2", command) > wide + 1e-3);
}

TEST_IF(needs_linalg, tebd_matches_exact_evolution)
{
    check_quench("--sites 8 --bond 16 --time 0.3 --delta 0.5", 0.461475552585);
}

TEST_IF(needs_host_linalg, tebd_follows_the_anisotropy_and_the_time)
{
    check_quench("--sites 20 --bond 64 --time 2 --delta 0", -0.192162559657);
    check_quench("--sites 2 --bond 2 --time 7", cos(7) / 2);
    check_quench("--sites 5 --bond 1 --time 0", 0.5);
    check_quench("--sites 9 --bond 16 --time 3", 0.009307207369);
    check_quench("--sites 8 --bond 16 --time 3 --delta -3", 0.232587750797);
}

TEST_IF(needs_host, the_chain_programs_name_a_bad_option)
{
    check_message("block_dmrg --model ising --sites 4 --bond 4 2>&1", 2,
                  "--model cannot be 'ising'");
    check_message("block_dmrg --sites 4 --bond 4 2>&1", 2, "--model is required");
    check_message("block_dmrg --model hubbard --sites 4 --bond 4 --csv /dev/null/x 2>&1", 1,
                  "cannot write /dev/null/x");
    check_message("tebd --sites 4 --bond 4 --time -1 2>&1", 2, "--time needs a number");
    check_message("block_dmrg --help", 0, "  --checkpoint FILE");
}
