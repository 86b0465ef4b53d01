#!/bin/sh
# The programs, spec files and binary interface of release 1.0.0, against the installed library.
# RELEASE_CHECKS may name the checks to run.
# shellcheck disable=SC2086 # flags are lists of words
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/../install/common.sh"

commit=5c89763
cflags=$(pkg-config --cflags uni20cuda)
libs=$(pkg-config --libs uni20cuda)
libdir=$(variable libdir)
old=$work/release
old_library=$old/build/libuni20cuda.so

[ "$HAS_SHARED" = yes ] || fail "releasecheck needs --enable-shared"
have abidiff || fail "abidiff is missing; install abigail-tools"
git -C "$here/../.." archive --prefix=release/ -o "$work/release.tar" $commit ||
    fail "releasecheck needs a clone with commit $commit; try git fetch --unshallow"
tar -xf release.tar

# build_library TREE: the public interface is the same without CUDA. Optimization would merge
# identical functions, and abidiff would lose their types.
build_library() {
    [ ! -d "$1/build" ] || return 0
    quietly autoreconf --install "$1"
    mkdir "$1/build"
    quietly env -C "$1/build" ../configure --enable-shared --without-cuda --without-fortran \
        --without-mpi CFLAGS='-O0 -g' CPPFLAGS="$UNI20_DLPACK_CPPFLAGS"
    quietly "$MAKE" -C "$1/build" -j"$(nproc)" libuni20cuda.so
}

soname() { readelf -d "$1" | sed -n 's/.*soname: \[\(.*\)\]/\1/p'; }

require_old_soname() {
    build_library "$old"
    [ "$(soname "$old_library")" = "$(soname "$libdir/libuni20cuda.so")" ] ||
        skip "a new soname declares a new binary interface"
}

# prints NAME VALUE TOLERANCE COMMAND...
prints() {
    name=$1 value=$2 tolerance=$3
    shift 3
    run OPENBLAS_NUM_THREADS=1 "$@" >printed 2>progress || fail "$* failed: $(tail -n 1 progress)"
    LC_ALL=C awk "\$1 == \"$name\" && (\$2 - ($value)) ^ 2 < $tolerance ^ 2" printed | grep -q . ||
        fail "$* printed '$(cat printed)', not $name $value"
}

# build_and_run_examples FLAGS: DMRG's energy is from exact diagonalization, and TRG's is Onsager's.
build_and_run_examples() {
    from=$old/examples
    shared="$from/network.c $from/program.c -D_GNU_SOURCE -lm"
    using "$1" $CC $LDFLAGS -o dmrg "$from/dmrg.c" "$from/lanczos.c" $shared
    using "$1" $CC $LDFLAGS -o trg "$from/trg.c" $shared
    prints energy -4.258035207283 1e-9 ./dmrg --sites 10 --bond 32
    prints ln_z 0.929695398342 1e-4 ./trg --beta 0.44068679350977147 --chi 12
}

# build_and_run_pipeline FLAGS [OBJECT]: the example verifies its own result.
build_and_run_pipeline() {
    using "$1" $CC $LDFLAGS -D_GNU_SOURCE -o pipeline "$old/examples/pipeline.c" \
        "$old/examples/program.c" ${2-} -lm
    quietly run ./pipeline --extent 24
}

old_readme_program_prints_the_same() {
    check_program_of "$old/README.md"
}

old_c_examples_give_their_answers() {
    kernel=
    if with cuda; then
        kernel=kernel.o
        using "$(pkg-config --variable=nvccflags uni20cuda)" \
            $NVCC $NVCCFLAGS -c -o $kernel "$old/examples/pipeline_kernel.cu"
    fi
    build_and_run_pipeline "$cflags $libs" "$kernel"
    require_lapack
    build_and_run_examples "$cflags $libs"
}

# The example compares the error that it measures with the one that the library reports.
old_fortran_example_gives_its_answer() {
    require_fortran
    require_lapack
    $UNI20_FORTRAN -O0 -c "$(variable includedir)/uni20/uni20.f90"
    using "$libs" $UNI20_FORTRAN $LDFLAGS -o low_rank "$old/examples/fortran/low_rank.f90" uni20.o
    quietly run UNI20_DEVICE=host ./low_rank
}

old_python_binding_agrees_with_numpy() {
    require_lapack
    grep -q 'UNI20_WITH_DLPACK 1' "$(variable includedir)/uni20/config.h" ||
        skip "the library has no DLPack"
    "$PYTHON" -c 'import numpy' 2>/dev/null || skip "$PYTHON has no NumPy"
    quietly env UNI20_LIBRARY="$libdir/libuni20cuda.so" OPENBLAS_NUM_THREADS=1 \
        "$PYTHON" -B "$old/examples/python/compare.py" numpy
}

# The example compares its result with a plain loop's.
old_custom_operation_builds_with_its_makefile() {
    quietly "$MAKE" -C "$old/examples/custom_op" CC="$CC" LDFLAGS="$LDFLAGS" CFLAGS= \
        NVCC="$NVCC" NVCCFLAGS="$NVCCFLAGS"
    quietly run "$old/examples/custom_op/custom_op"
}

# The check above has compiled kernels from a spec, which is slow, so these are for the host alone.
old_spec_files_keep_their_meaning() {
    mkdir specs
    for spec in "$old"/tests/elementwise/*.op "$old"/bench/*.op; do
        uni20cuda-gen -o specs "$spec"
    done
    using "$cflags $libs" $CC $LDFLAGS -DUNI20_HOST_ONLY -Ispecs -o specs/run specs/*.c \
        "$here/../release/specs.c"
    run specs/run
}

# These hold the release's inline functions and macros, which abidiff cannot see.
old_binaries_run_with_the_installed_library() {
    require_old_soname
    require_lapack
    LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    build_and_run_pipeline "-I$old/include -I$old/build/include $old_library"
    build_and_run_examples "-I$old/include -I$old/build/include $old_library"
}

binary_interface_has_only_grown() {
    require_old_soname
    mkdir current
    git -C "$here/../.." ls-files -z --cached --others --exclude-standard |
        tar -C "$here/../.." --null --ignore-failed-read -T - -cf - | tar -C current -xf -
    build_library current
    abidw --drop-undefined-syms --out-file old.xml "$old_library"
    abidw --drop-undefined-syms --out-file new.xml current/build/libuni20cuda.so
    "$PYTHON" -B "$here/../release/public_abi.py" old.xml new.xml
    abidiff --no-default-suppression --no-added-syms old.xml new.xml >report ||
        fail "$(cat report)"
}

run_checks ${RELEASE_CHECKS:-old_readme_program_prints_the_same old_c_examples_give_their_answers \
    old_fortran_example_gives_its_answer old_python_binding_agrees_with_numpy \
    old_custom_operation_builds_with_its_makefile old_spec_files_keep_their_meaning \
    old_binaries_run_with_the_installed_library binary_interface_has_only_grown}
