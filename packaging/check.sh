#!/usr/bin/env bash
# check.sh ROUTE...
# Builds packages from the tarball in a temporary folder, and uses each as a stranger would.
# The routes are deb and rpm, and deb-cuda and rpm-cuda, which need the toolkit.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
export UNI20_ORDER_OPERATIONS=${UNI20_ORDER_OPERATIONS:-20000} UNI20_CUDA_ARCH=${UNI20_CUDA_ARCH:-90}

# Flags like Fedora's, for an rpmbuild that lacks its macros; the LTO flags are added as it does.
rpm_flags='-O2 %{?_lto_cflags} -fexceptions -g -pipe -Wall -Werror=format-security'
rpm_flags+=' -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -Wp,-D_GLIBCXX_ASSERTIONS'
rpm_flags+=' -fstack-protector-strong -fasynchronous-unwind-tables -fstack-clash-protection'

fail() {
    echo "packaging: $*" >&2
    exit 1
}

# logged COMMAND...: adds its output to ./log, whose end is shown if it fails.
logged() {
    "$@" >>log 2>&1 || {
        tail -n 60 log >&2
        fail "$1 failed"
    }
}

make_tarball() {
    logged autoreconf --install "$source"
    logged "$source/configure" --without-cuda
    logged make dist
}

# build_deb CUDA: unpacks the package in ./root. It asks for LTO, as Ubuntu does.
build_deb() {
    local profile=(--build-profiles=pkg.uni20cuda.nocuda)
    (($1)) && profile=()
    tar xzf "$tarball"
    DEB_BUILD_OPTIONS="optimize=+lto ${DEB_BUILD_OPTIONS-}" \
        logged env -C libuni20cuda-*/ dpkg-buildpackage -b -us -uc "${profile[@]}"
    logged lintian --allow-root --fail-on error,warning ./*.changes
    dpkg-deb -x libuni20cuda-dev_*.deb root
    dpkg-deb -f libuni20cuda-dev_*.deb Depends >depends
}

# build_rpm CUDA: unpacks the package in ./root.
build_rpm() {
    local cuda=--without
    (($1)) && cuda=--with
    logged env HOME="$PWD" rpmbuild -tb --noclean "$cuda" cuda \
        --define "optflags $rpm_flags" --define '_lto_cflags -flto=auto -ffat-lto-objects' \
        --define "cuda_arch $UNI20_CUDA_ARCH" "$tarball"
    mkdir root
    rpm2archive - <rpmbuild/RPMS/*/libuni20cuda-devel-*.rpm | tar xz -C root
    HOME=$PWD rpm -qp --requires rpmbuild/RPMS/*/libuni20cuda-devel-*.rpm >depends
}

check_suite_ran() {
    grep -q '^# PASS: *[1-9]' log || fail "the build did not run the suite"
}

# check_commands SUFFIX: the log shows how each such source was compiled, and with which flags.
check_commands() {
    local flag
    sed -e :a -e '/\\$/{N;s/\\\n//;ba' -e '}' log | grep -E " -c -o [^ ]+\.o .*\.$1\$" >commands ||
        fail "the log shows no command that compiles a .$1 file"
    for flag in -Werror=format-security -D_FORTIFY_SOURCE= -fstack-protector-strong; do
        if grep -v -m 1 -e "$flag" commands; then
            fail "the command above lacks $flag"
        fi
    done
}

# check_archive CUDA: the flags took effect, and the code is machine code that needs no C++ runtime.
check_archive() {
    nm -A "$(find root -name libuni20cuda.a)" >symbols
    grep -q ' U __.*printf_chk$' symbols || fail "_FORTIFY_SOURCE had no effect"
    grep -q ' U __stack_chk_fail$' symbols || fail "the stack is not protected"
    if (($1)); then
        sed -n 's/ *U __cudaRegisterFunction$/ /p' symbols >kernels
        grep -F -f kernels symbols | grep ' U __stack_chk_fail$' >/dev/null ||
            fail "the stack is not protected in nvcc's objects"
    fi
    if grep -m 1 -E ' U (__gxx_personality|_ZSt)' symbols; then
        fail "the archive needs the C++ runtime"
    fi
    if grep -m 1 -e ' -flto' log; then
        fail "the build used link-time optimization"
    fi
}

check_generator() {
    [[ $(head -n 1 root/usr/bin/uni20cuda-gen) == '#!/usr/bin/python3' ]] ||
        fail "uni20cuda-gen does not run the system's Python"
    grep -q python3-jinja2 depends || fail "the package does not depend on Jinja2"
    grep -q hdf5-dev depends || fail "the package does not depend on HDF5"
}

build_folder() { dirname "$(find . -name config.status)"; }

# Packages compress some files, and add their documents.
check_file_list() {
    local name
    logged make -C "$(build_folder)" install DESTDIR="$PWD/installed"
    if comm -23 <(cd installed && find . ! -type d | sort) \
        <(cd root && find . ! -type d | sed 's/\.gz$//' | sort) | grep .; then
        fail "the package lacks the files above"
    fi
    for name in 'NEWS*' README.md installing.md; do
        find root/usr/share/doc -name "$name" | grep -q . || fail "the package lacks $name"
    done
}

# check_programs CUDA: the build's own installcheck, on the files that came out of the package.
check_programs() {
    grep -qx "with_cuda=$1" "$(find root -name uni20cuda.pc)" || fail "with_cuda is not $1"
    UNI20_DEVICE=host logged make -C "$(build_folder)" installcheck DESTDIR="$PWD/root"
}

check_route() {
    local cuda=0
    [[ $1 == *-cuda ]] && cuda=1
    "build_${1%-cuda}" $cuda
    check_suite_ran
    check_commands c
    ((!cuda)) || check_commands cu
    check_archive $cuda
    check_generator
    check_file_list
    check_programs $cuda
}

(($#)) || fail "name a route: deb, rpm, deb-cuda or rpm-cuda"
for route; do
    [[ $route =~ ^(deb|rpm)(-cuda)?$ ]] || fail "'$route' is not deb, rpm, deb-cuda or rpm-cuda"
done

# After a failure the folder stays, with its logs.
work=$(mktemp -d)
echo "packaging: working in $work"
cd "$work"
make_tarball
tarball=$(echo "$work"/libuni20cuda-*.tar.gz)
for route; do
    mkdir "$work/$route"
    cd "$work/$route"
    check_route "$route"
    echo "packaging: ok: $route (at $SECONDS s)"
done
rm -rf "$work"
