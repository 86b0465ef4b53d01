#!/bin/sh
# The CMake package.
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

require_cmake() { have cmake || skip "cmake is missing"; }

# finds ARGUMENTS: whether find_package(uni20cuda ARGUMENTS) succeeds.
finds() {
    rm -rf probe
    mkdir probe
    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(probe NONE)' \
        "find_package(uni20cuda $1 REQUIRED NO_DEFAULT_PATH PATHS \"$DESTDIR$CMAKEDIR\")" \
        >probe/CMakeLists.txt
    cmake -S probe -B probe >output 2>&1
}

accepts() { finds "$1" || { cat output >&2; fail "find_package(uni20cuda $1) failed"; }; }
refuses() { if finds "$1"; then fail "find_package(uni20cuda $1) succeeded"; fi; }

cmake_weighs_versions_and_components() {
    require_cmake
    version=$(pkg-config --modversion uni20cuda)
    major=${version%%.*}
    accepts "$major.0"
    accepts "$version EXACT"
    refuses "$major.999"
    refuses "$((major + 1)).0"
    refuses "$((major - 1)).1"
    refuses "COMPONENTS unheard_of"
    if [ "$HAS_SHARED" = yes ]; then accepts "COMPONENTS shared"; fi
}

# The programs of CMakeLists.txt, as tests of its own.
cmake_programs_build_and_run() {
    require_cmake
    require_cxx
    cp -R "$here/../../examples/custom_op" .
    quietly env CUDACXX="$NVCC" CUDAFLAGS="$NVCCFLAGS" cmake -S . -B build -G 'Unix Makefiles' \
        -Duni20cuda_DIR="$DESTDIR$CMAKEDIR" -DSHARED="$HAS_SHARED"
    quietly cmake --build build
    cd build
    quietly ctest --output-on-failure --no-tests=error
    if needs copy_uni20cuda 'libuni20cuda|libstdc\+\+|libcuda|blas|lapack|cusolver'; then
        fail "a program that links the archive loads a library that it does not call"
    fi
    if [ "$HAS_SHARED" = yes ]; then
        needs copy_shared libuni20cuda || fail "uni20cuda::shared is not the shared library"
    fi
}

run_checks cmake_weighs_versions_and_components cmake_programs_build_and_run
