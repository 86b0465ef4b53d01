#!/bin/sh
# The installed Fortran module, used as docs/fortran.md says. UNI20_FORTRAN is the command that
# compiles, or empty.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

fortran_example_builds() {
    require_fortran
    $UNI20_FORTRAN -c "$(variable includedir)/uni20/uni20.f90"
    # shellcheck disable=SC2086 # lists of words
    using "$(pkg-config --libs uni20cuda)" \
        $UNI20_FORTRAN $LDFLAGS -o low_rank "$here/../../examples/fortran/low_rank.f90" uni20.o
}

fortran_example_runs() {
    require_fortran
    require_lapack
    run UNI20_DEVICE=host ./low_rank
}

# compiles ATTRIBUTES STATEMENT
compiles() {
    printf '%s\n' 'use uni20' "type(uni20_tensor)$1 :: x" "real$1 :: array(2, 2)" "$2" end >use.f90
    $UNI20_FORTRAN -w -fsyntax-only use.f90
}

fortran_keeps_the_address_of_a_target_only() {
    require_fortran
    for statement in 'i = uni20_tensor_wrap(x, uni20_device(), array)' \
        'i = uni20_scale(uni20_stream(), x, uni20_device_scalar(x), x)'; do
        compiles ', target' "$statement"
        if compiles '' "$statement" 2>/dev/null; then
            fail "'$statement' compiles without TARGET"
        fi
    done
}

run_checks fortran_example_builds fortran_example_runs fortran_keeps_the_address_of_a_target_only
