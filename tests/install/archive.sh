#!/bin/sh
# The archive, as pkg-config gives it.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

cflags=$(pkg-config --cflags uni20cuda)
libs=$(pkg-config --libs uni20cuda)
archive=$(variable libdir)/libuni20cuda.a

each_header_compiles_alone() {
    for header in "$(variable includedir)"/uni20/*.h; do
        printf '#include <uni20/%s>\nint main(void) { return 0; }\n' "${header##*/}" |
            using "$cflags" $CC -std=c11 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c -
    done
}

programs_link_with_plain_cc() {
    for program in lease copy gemm; do
        using "$cflags $libs" $CC $LDFLAGS -o "$program" "$program.c"
    done
}

programs_need_no_cxx_cuda_or_uni20_library() {
    readelf -d lease copy >dynamic
    if grep -E 'NEEDED.*(libstdc\+\+|libcuda|libuni20cuda)' dynamic; then
        fail "a program would not start without the libraries above"
    fi
}

programs_run_with_an_empty_environment() {
    run ./lease
    run ./copy
}

# The name of a C++ function, or of its namespace, follows its length in the mangled symbol.
# Before CUDA 13, kernel templates give global symbols, even in a file's own nameless namespace.
global_symbols_start_with_uni20() {
    nm -A -g --defined-only "$archive" >symbols
    grep -q ' uni20_device_open$' symbols || fail "nm does not list the archive's symbols"
    if grep -vE ' ((_Z[A-Z]*[0-9]+)?uni20_|_ZN5uni20|_ZN[0-9]+_GLOBAL__N_)[^ ]*$' symbols; then
        fail "the symbols above may clash with a program's"
    fi
}

has_kernel() { readelf -SW "$1" | grep -q nv_fatbin; }
has_operation() { nm "$1" | grep -q ' uni20__map_'; }

# The copying program shows that the two probes see what they look for.
leasing_links_no_kernel() {
    has_operation copy || fail "a program that copies has no operation in it"
    if with cuda; then
        has_kernel copy || fail "a program that copies has no kernel in it"
    fi
    if has_kernel lease || has_operation lease; then
        fail "a program that only leases has an operation or a kernel in it"
    fi
}

# The multiplying program shows that the probe sees what it looks for.
programs_load_only_the_linear_algebra_that_they_call() {
    if needs copy 'blas|lapack|cusolver' || needs gemm 'lapacke|cusolver'; then
        fail "a program loads a library that it does not call"
    fi
    if with cuda; then
        needs gemm cublas || fail "a program that multiplies does not load cuBLAS"
    fi
    if with lapack; then
        run ./gemm
    fi
}

# The saving program shows that the probe sees what it looks for.
only_programs_that_save_load_hdf5() {
    with hdf5 || skip "the library has no HDF5"
    using "$cflags $libs" $CC $LDFLAGS -o save save.c
    needs save hdf5 || fail "a program that saves does not load HDF5"
    if needs copy hdf5 || needs gemm hdf5; then
        fail "a program that saves nothing loads HDF5"
    fi
    run ./save
}

# As a user would, from a copy of the example, with the installed generator.
custom_operation_builds_and_runs() {
    example=$here/../../examples/custom_op
    mkdir custom_op
    cp "$example/GNUmakefile" "$example/fused.op" "$example/main.c" custom_op
    "$MAKE" -s -C custom_op CC="$CC" LDFLAGS="$LDFLAGS" \
        CFLAGS='-O2 -Wall -Wextra -Werror' NVCC="$NVCC" NVCCFLAGS="$NVCCFLAGS"
    custom_op/custom_op
}

cxx_program_builds_and_runs() {
    require_cxx
    using "$cflags $libs" $CXX -std=c++17 -Wall -Wextra -Werror $LDFLAGS -o scale scale.cpp
    run ./scale
}

cuda_program_links_with_plain_cc_and_runs() {
    require_cuda
    using "$(pkg-config --variable=nvccflags uni20cuda)" $NVCC $NVCCFLAGS -c kernel.cu
    using "$libs" $CC $LDFLAGS -o kernel kernel.o
    run ./kernel
}

another_toolkit_folder_can_be_named() {
    folder=$(variable cudalibdir)
    [ -n "$folder" ] || skip "the library has no CUDA, or the system's"
    ln -s "$folder" moved
    moved=$(pkg-config --define-variable=cudalibdir="$work/moved" --libs uni20cuda)
    case $moved in *"$folder"*) fail "the flags still name $folder" ;; esac
    using "$cflags $moved" $CC $LDFLAGS -o moved_gemm gemm.c
}

archive_is_position_independent() {
    using "$libs" $CC -shared -Wl,-z,text $LDFLAGS -o whole.so -Wl,--whole-archive "$archive" \
        -Wl,--no-whole-archive
}

run_checks each_header_compiles_alone programs_link_with_plain_cc \
    programs_need_no_cxx_cuda_or_uni20_library programs_run_with_an_empty_environment \
    global_symbols_start_with_uni20 leasing_links_no_kernel \
    programs_load_only_the_linear_algebra_that_they_call only_programs_that_save_load_hdf5 \
    custom_operation_builds_and_runs \
    cxx_program_builds_and_runs cuda_program_links_with_plain_cc_and_runs \
    another_toolkit_folder_can_be_named archive_is_position_independent
