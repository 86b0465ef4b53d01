#!/bin/sh
# Checks the library that pkg-config finds. HAS_KERNELS says whether it was built with CUDA.
set -eu
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "installcheck: $*" >&2
    exit 1
}

command -v pkg-config >/dev/null || fail "pkg-config is missing; install pkg-config or pkgconf"
cflags=$(pkg-config --cflags uni20cuda)
libs=$(pkg-config --libs uni20cuda)

each_header_compiles_alone() {
    for header in "$(pkg-config --variable=includedir uni20cuda)"/uni20/*.h; do
        # shellcheck disable=SC2086 # lists of words
        printf '#include <uni20/%s>\nint main(void) { return 0; }\n' "${header##*/}" |
            $CC -std=c11 -pedantic -Wall -Wextra -Werror $cflags -fsyntax-only -x c -
    done
}

programs_link_with_plain_cc() {
    for program in lease copy gemm; do
        # shellcheck disable=SC2086 # lists of words
        $CC $LDFLAGS -o "$work/$program" "$here/$program.c" $cflags $libs
    done
}

programs_need_no_cxx_or_cuda_library() {
    readelf -d "$work/lease" "$work/copy" >"$work/dynamic"
    if grep -E 'NEEDED.*(libstdc\+\+|libcuda)' "$work/dynamic"; then
        fail "a program would not start without the libraries above"
    fi
}

programs_run_with_an_empty_environment() {
    env -i "$work/lease"
    env -i "$work/copy"
}

# The name of a C++ function, or of its namespace, follows its length in the mangled symbol.
global_symbols_start_with_uni20() {
    nm -A -g --defined-only "$(pkg-config --variable=libdir uni20cuda)/libuni20cuda.a" >"$work/nm"
    grep -q ' uni20_device_open$' "$work/nm" || fail "nm does not list the archive's symbols"
    if grep -vE ' (_Z[A-Z]*[0-9]+)?uni20_[^ ]*$' "$work/nm"; then
        fail "the symbols above may clash with a program's"
    fi
}

has_kernel() { readelf -SW "$1" | grep -q nv_fatbin; }
has_operation() { nm "$1" | grep -q ' uni20__map_'; }

# The copying program shows that the two probes see what they look for.
leasing_links_no_kernel() {
    has_operation "$work/copy" || fail "a program that copies has no operation in it"
    if [ "$HAS_KERNELS" = yes ]; then
        has_kernel "$work/copy" || fail "a program that copies has no kernel in it"
    fi
    if has_kernel "$work/lease" || has_operation "$work/lease"; then
        fail "a program that only leases has an operation or a kernel in it"
    fi
}

needs() { readelf -d "$work/$1" | grep NEEDED | grep -qiE "$2"; }

# The multiplying program shows that the probe sees what it looks for.
programs_load_only_the_linear_algebra_that_they_call() {
    if needs copy 'blas|lapack|cusolver' || needs gemm 'lapacke|cusolver'; then
        fail "a program loads a library that it does not call"
    fi
    if [ "$HAS_KERNELS" = yes ]; then
        needs gemm cublas || fail "a program that multiplies does not load cuBLAS"
    fi
    if [ "$(pkg-config --variable=with_lapack uni20cuda)" = 1 ]; then
        env -i "$work/gemm"
    fi
}

# As a user would, from a copy of the example, with the installed generator.
custom_operation_builds_and_runs() {
    example=$here/../../examples/custom_op
    mkdir "$work/custom_op"
    cp "$example/GNUmakefile" "$example/fused.op" "$example/main.c" "$work/custom_op"
    env -u MAKEFLAGS -u MFLAGS "$MAKE" -s -C "$work/custom_op" CC="$CC" LDFLAGS="$LDFLAGS" \
        CFLAGS='-O2 -Wall -Wextra -Werror' NVCC="$NVCC" NVCCFLAGS="$NVCCFLAGS"
    "$work/custom_op/custom_op"
}

for check in each_header_compiles_alone programs_link_with_plain_cc \
    programs_need_no_cxx_or_cuda_library programs_run_with_an_empty_environment \
    global_symbols_start_with_uni20 leasing_links_no_kernel \
    programs_load_only_the_linear_algebra_that_they_call custom_operation_builds_and_runs; do
    $check
    echo "installcheck: ok: $check"
done
