#!/bin/sh
# examples/distributed, run as a user runs it, against the exact eigenvalue. Prints TAP.
# Run it in the build folder. `make check` sets MPIEXEC, HAS_MPI, HAS_NCCL and HAS_LAPACK.
set -u
# shellcheck source=tests/distributed/loopback.sh
. "$(dirname "$0")/loopback.sh"

skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}
[ "$HAS_MPI" = 1 ] || skip_all "built without MPI"
[ -n "$MPIEXEC" ] || skip_all "configure found no mpiexec"
isolate "$0" || skip_all "cannot make a network namespace with unshare and ip"

example=examples/distributed/distributed
simulated=tests/distributed/simulated_gpus
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# In a user namespace everybody is root, and would share root's session folder.
export TMPDIR="$work"

gpu_wanted=${UNI20_DEVICE:-auto}
export UNI20_DEVICE=host OPENBLAS_NUM_THREADS=1

# MPI leaks, from modules that it has unloaded by the time of the report. A leaked tensor or stream
# still fails a run, since its device does not close.
export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"
# Open MPI takes two of its own locks in both orders. Data races are still reported.
export TSAN_OPTIONS="${TSAN_OPTIONS:-}:detect_deadlocks=0"

# The limit only turns a hang into a failure.
launch() {
    # shellcheck disable=SC2086 # a command with options
    timeout -k 10 "${JOB_LIMIT_S:-120}" $MPIEXEC "$@" >"$work/out" 2>"$work/err" </dev/null
}

said() { grep -q -- "$1" "$work/err"; }

# printed EXPRESSION: standard output is one line, with the value of that awk expression.
printed() {
    awk "BEGIN { pi = atan2(0, -1); want = $1 }"'
         { good = NR == 1 && /^eigenvalue [0-9][0-9.e+]*$/ && ($2 / want - 1) ^ 2 < 1e-24 }
         END { exit !good }' "$work/out"
}

# finds SIZE RANKS TRANSPORT LAUNCH-ARGUMENT...
finds() {
    size=$1 ranks=$2 transport=$3
    shift 3
    launch "$@" && printed "1 / (2 * sin(pi / (4 * $size + 2))) ^ 2" &&
        [ "$(grep -c "gathered by $transport\$" "$work/err")" = "$ranks" ]
}

# ends MESSAGE LAUNCH-ARGUMENT...: the job fails, with the MPI's choice of status but not timeout's.
ends() {
    message=$1
    shift
    launch "$@"
    case $? in
    0 | 124 | 137) false ;;
    *) said "$message" && ! grep -q eigenvalue "$work/out" ;;
    esac
}

help_needs_no_launcher() {
    $example --help >"$work/out" && grep -q -- '--size N' "$work/out"
}

a_job_has_no_address_but_loopback() {
    launch -n 2 ip -o address && grep -q ' lo ' "$work/out" && ! grep -qv ' lo ' "$work/out"
}

one_rank_finds_the_eigenvalue() {
    finds 1009 1 MPI -n 1 $example
}

two_ranks_share_an_odd_number_of_rows() {
    finds 1009 2 MPI -n 2 $example && said 'rank 0: 505 rows' && said 'rank 1: 504 rows'
}

three_ranks_find_the_eigenvalue() {
    finds 100 3 MPI -n 3 $example --size 100 && said 'rank 2: 32 rows'
}

a_rank_may_have_no_rows() {
    finds 1 3 MPI -n 3 $example --size 1 && said 'rank 2: 0 rows'
}

# The rows of the matrix add up to 3, 5 and 6.
one_step_gives_the_norm_of_the_first_product() {
    launch -n 2 $example --size 3 --steps 1 && printed 'sqrt((9 + 25 + 36) / 3)'
}

# The shell outlives its rank, so the launcher sees no exit: the rank itself must end the job.
an_error_on_one_rank_ends_the_job() {
    ends abacus -n 1 $example : -n 1 sh -c "$example --device abacus; exec sleep 600"
}

a_bad_option_on_one_rank_ends_the_job() {
    ends 'needs a whole number' -n 1 $example --size 0 : -n 1 $example
}

ranks_with_different_options_end_the_job() {
    ends 'values of --size' -n 1 $example : -n 1 $example --size 7 &&
        ends 'values of --steps' -n 1 $example : -n 1 $example --steps 7
}

# All three ranks call their device host:0.
simulated_gpus_that_differ_are_linked() {
    finds 1009 3 NCCL -n 1 env SIMULATED_GPU=a $simulated : -n 1 env SIMULATED_GPU=b $simulated : \
        -n 1 env SIMULATED_GPU=c $simulated
}

# The middle rank shares with nobody, and the other two know their GPU by different numbers.
one_shared_simulated_gpu_sends_every_rank_to_mpi() {
    finds 1009 3 MPI -n 1 env SIMULATED_GPU=a $simulated : -n 1 env SIMULATED_GPU=b $simulated : \
        -n 1 env SIMULATED_GPU=a $simulated --device host:1
}

one_rank_without_a_gpu_sends_every_rank_to_mpi() {
    finds 1009 2 MPI -n 1 env SIMULATED_GPU=a $simulated : -n 1 $simulated
}

one_rank_on_a_gpu_uses_nccl() {
    finds 1009 1 NCCL -n 1 $example --device "$gpu"
}

with_nccl_the_host_runs_ahead_and_the_gpu_waits() {
    finds 1009 1 NCCL -n 1 tests/distributed/held_nccl --device "$gpu" --steps 20
}

two_ranks_on_one_gpu_go_through_the_host() {
    finds 1009 2 'MPI through the host' -n 2 $example --device "$gpu"
}

# Which transport is right depends on the machine's GPUs.
three_ranks_take_the_gpus_in_turn() {
    finds 4 3 '.*' -n 3 $example --device cuda --size 4 && said 'rank 2: 0 rows on cuda'
}

a_gpu_and_the_host_work_together() {
    finds 1009 2 'MPI.*' -n 1 $example --device "$gpu" : -n 1 $example
}

# run REASON-TO-SKIP TEST...
number=0 failures=0
run() {
    reason=$1
    shift
    for test; do
        number=$((number + 1))
        if [ -n "$reason" ]; then
            echo "ok $number - $test # SKIP $reason"
        elif $test; then
            echo "ok $number - $test"
        else
            echo "not ok $number - $test"
            sed 's/^/# /' "$work/out" "$work/err"
            failures=$((failures + 1))
        fi
    done
}

no_lapack='' no_nccl='' no_gpu='' gpu=$gpu_wanted
[ "$HAS_LAPACK" = 1 ] || no_lapack="built without LAPACK"
[ "$HAS_NCCL" = 1 ] || no_nccl="built without NCCL"
case $gpu_wanted in
cuda) gpu=cuda:0 ;;
auto)
    gpu=cuda:0
    launch -n 1 $example --device auto --size 1
    if said 'rows on host'; then no_gpu="there is no GPU"; fi
    ;;
host*) no_gpu="UNI20_DEVICE names the host" ;;
esac

run '' a_job_has_no_address_but_loopback help_needs_no_launcher an_error_on_one_rank_ends_the_job \
    a_bad_option_on_one_rank_ends_the_job
run "$no_lapack" one_rank_finds_the_eigenvalue two_ranks_share_an_odd_number_of_rows \
    three_ranks_find_the_eigenvalue a_rank_may_have_no_rows \
    one_step_gives_the_norm_of_the_first_product ranks_with_different_options_end_the_job \
    simulated_gpus_that_differ_are_linked one_shared_simulated_gpu_sends_every_rank_to_mpi \
    one_rank_without_a_gpu_sends_every_rank_to_mpi
run "${no_gpu:-$no_nccl}" one_rank_on_a_gpu_uses_nccl \
    with_nccl_the_host_runs_ahead_and_the_gpu_waits
run "$no_gpu" two_ranks_on_one_gpu_go_through_the_host three_ranks_take_the_gpus_in_turn
run "${no_gpu:-$no_lapack}" a_gpu_and_the_host_work_together
echo "1..$number"
[ $failures = 0 ]
