/* The examples, run as a user runs them, against exact results. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"

/* The whole of standard output is one line: the name and the value. */
static void check_result(const char *command, const char *name, double want, double tolerance)
{
    char quiet[128];
    snprintf(quiet, sizeof quiet, "%s 2>/dev/null", command);
    outcome got = run(quiet);
    char *end = got.text;
    const bool named = strncmp(got.text, name, strlen(name)) == 0;
    const double value = named ? strtod(got.text + strlen(name), &end) : NAN;
    if (got.status != 0 || strcmp(end, "\n") != 0 || !(fabs(value - want) <= tolerance))
        FAIL("%s gave status %d and '%s', not %s%.12f", command, got.status, got.text, name, want);
}

static void check_energy(int sites, int bond, double delta, double want)
{
    char command[96];
    snprintf(command, sizeof command, "dmrg --sites %d --bond %d --delta %g", sites, bond, delta);
    check_result(command, "energy ", want, 1e-9);
}

TEST_IF(needs_linalg, dmrg_matches_the_bethe_ansatz)
{
    check_energy(20, 64, 1, -8.682473334399);
}

TEST_IF(needs_host_linalg, dmrg_is_exact_when_nothing_is_truncated)
{
    check_energy(2, 1, 1, -0.75);
    check_energy(3, 2, 1, -1);
    check_energy(10, 32, 1, -4.258035207283);
}

/* Without Sz Sz the spins are free fermions, which fill the negative levels. */
static double free_fermion_energy(int sites)
{
    double energy = 0;
    for (int k = 1; k <= sites; ++k)
        energy += fmin(0, cos(M_PI * k / (sites + 1)));
    return energy;
}

TEST_IF(needs_host_linalg, dmrg_matches_free_fermions_on_even_and_odd_chains)
{
    check_energy(11, 32, 0, free_fermion_energy(11));
    check_energy(12, 64, 0, free_fermion_energy(12));
}

TEST_IF(needs_host_linalg, dmrg_follows_the_anisotropy)
{
    check_energy(2, 2, 3, -0.5 - 3.0 / 4);
    check_energy(3, 2, -0.5, (0.5 - sqrt(0.25 + 8)) / 4);
    check_energy(9, 8, -2, 8 * -2.0 / 4);
}

TEST_IF(needs_host_linalg, dmrg_converges_from_above_with_too_few_states)
{
    const double margin = 0.01;
    check_result("dmrg --sites 20 --bond 6", "energy ", -8.682473334399 + margin, margin);
}

/* The energies are from exact diagonalisation. The two alternating patterns have opposite signs in
 * the second chain. */
TEST_IF(needs_host_linalg, dmrg_is_not_stuck_in_one_alternating_pattern)
{
    check_energy(12, 64, 20, -55.162387706754);
    check_energy(10, 32, 100, -225.027499267441);
}

/* Two states describe one pattern well, but both only as product states. */
TEST_IF(needs_host_linalg, dmrg_spends_few_states_on_one_pattern)
{
    check_result("dmrg --sites 12 --bond 2 --delta 20", "energy ", -55.162387706754, 1e-3);
}

/* So few states make the energy rise again before it settles. */
TEST_IF(needs_host_linalg, dmrg_sweeps_on_after_a_rise_and_prints_the_lowest_energy)
{
    const outcome got = run("dmrg --sites 41 --bond 5 2>&1 >/dev/null");
    double lowest = INFINITY, last = INFINITY, change = INFINITY;
    for (const char *at = strstr(got.text, " energy "); at; at = strstr(at + 1, " energy ")) {
        const double energy = strtod(at + strlen(" energy "), NULL);
        change = fabs(energy - last);
        last = energy;
        lowest = fmin(lowest, energy);
    }
    CHECK(last > lowest + 1e-6);
    CHECK(change < 1e-9);
    check_energy(41, 5, 1, lowest);
}

/* Onsager's double integral, by the midpoint rule, which converges fast off the critical point. */
static double onsager(double beta)
{
    const int points = 200;
    double sum = 0;
    for (int i = 0; i < points; ++i)
        for (int j = 0; j < points; ++j)
            sum += log(pow(cosh(2 * beta), 2) - sinh(2 * beta) * (cos(M_PI * (i + 0.5) / points) +
                                                                  cos(M_PI * (j + 0.5) / points)));
    return log(2) + sum / (2 * points * points);
}

TEST_IF(needs_linalg, trg_is_near_onsager_at_the_critical_point)
{
    check_result("trg --beta 0.44068679350977147 --chi 12", "ln_z ", 0.9296953983416103, 1e-4);
}

TEST_IF(needs_host_linalg, trg_matches_onsager_in_both_phases)
{
    check_result("trg --beta 0 --chi 1", "ln_z ", log(2), 1e-9);
    check_result("trg --beta 0.2 --chi 8", "ln_z ", onsager(0.2), 1e-6);
    check_result("trg --beta 0.8 --chi 8", "ln_z ", onsager(0.8), 1e-6);
    check_result("trg --beta 100 --chi 4", "ln_z ", 200, 1e-9);
}

TEST_IF(needs_host_linalg, progress_goes_to_standard_error)
{
    CHECK_CONTAINS(run("dmrg --sites 4 --bond 4 2>&1 >/dev/null").text, "sweep  2 ");
    CHECK_CONTAINS(run("trg --beta 1 --chi 2 2>&1 >/dev/null").text, "step  2 ");
}

TEST_IF(needs_host, help_lists_the_options)
{
    check_message("dmrg --help", 0, "  --delta D");
    check_message("trg --help", 0, "  --chi X");
    check_message("pipeline --help", 0, "  --device NAME");
}

TEST_IF(needs_host, a_bad_option_is_named)
{
    check_message("dmrg --sites 1 --bond 4 2>&1", 2, "--sites needs a whole number from 2 ");
    check_message("dmrg --sites 4 --bond 2.5 2>&1", 2, "--bond needs a whole number");
    check_message("dmrg --sites 4 --bond 4 --delta nan 2>&1", 2, "not 'nan'");
    check_message("dmrg --sites 4 2>&1", 2, "--bond is required");
    check_message("trg --beta 1x --chi 4 2>&1", 2, "--beta needs a number");
    check_message("trg --beta '' --chi 4 2>&1", 2, "--beta needs a number");
    check_message("trg --beta 1 --chi 2>&1", 2, "--chi needs a value");
    check_message("pipeline --size 4 2>&1", 2, "'--size' is not an option");
    check_message("trg --beta 1 --chi 2 --device abacus 2>&1", 1, "abacus");
}
