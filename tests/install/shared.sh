#!/bin/sh
# The shared library, as pkg-config and dlopen give it.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

cflags=$(pkg-config --cflags uni20cuda-shared)
libs=$(pkg-config --libs uni20cuda-shared)
version=$(pkg-config --modversion uni20cuda-shared)
soname=libuni20cuda.so.${version%%.*}
library=$(variable libdir)/$soname
LD_LIBRARY_PATH=$(variable libdir)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

exports_are_the_declared_functions() {
    "$PYTHON" -B "$here/declared.py" "$(variable includedir)" | sort >declared
    nm -D --defined-only "$library" | awk '{ print $3 }' | sort >exported
    grep -qx uni20_device_open declared || fail "no declaration was found in the headers"
    diff -u declared exported
}

every_symbol_resolves() {
    ldd -r "$library" >resolved 2>&1
    if grep -E 'undefined symbol|not found' resolved; then fail "the library would not load"; fi
}

needs_no_cxx_library_or_driver() {
    if needs "$library" 'libstdc\+\+|libcuda'; then fail "the library needs libstdc++ or a driver"; fi
}

# Static thread-local storage can run out in a process that has loaded many libraries.
loads_late_and_survives_dlclose() {
    if readelf -d "$library" | grep STATIC_TLS; then fail "the library may fail to load late"; fi
    using "$cflags" $CC $LDFLAGS -o unload unload.c -ldl
    run ./unload "$library"
}

# links_and_runs COMPILER SOURCE [OPTION...]
links_and_runs() {
    compiler=$1
    shift
    using "$cflags $libs" $compiler -o program "$@"
    needs program "\\[$soname\\]" || fail "$1 does not load $soname"
    run ./program
}

c_programs_run() {
    links_and_runs "$CC" copy.c $LDFLAGS
    if with lapack; then links_and_runs "$CC" gemm.c $LDFLAGS; fi
}

cxx_program_runs() {
    require_cxx
    links_and_runs "$CXX" scale.cpp -std=c++17 $LDFLAGS
}

cuda_program_runs() {
    require_cuda
    links_and_runs "$NVCC" kernel.cu -std=c++17 $NVCCFLAGS
}

run_checks exports_are_the_declared_functions every_symbol_resolves \
    needs_no_cxx_library_or_driver loads_late_and_survives_dlclose c_programs_run cxx_program_runs \
    cuda_program_runs
