# shellcheck shell=sh
# What the checks of an installed library share. install.mk sets their environment.
# Each works in a temporary folder, on copies of the programs here.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$here"/*.c "$here"/*.cpp "$here"/*.cu "$here/CMakeLists.txt" .
unset MAKEFLAGS MFLAGS MAKELEVEL

fail() {
    echo "installcheck: $*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

# Ends the running check, which cannot be made here.
skip() {
    echo "installcheck: skipped: $check: $*"
    exit 77
}

# A subshell that is tested directly would ignore `set -e`, so its status is read afterwards.
run_checks() {
    for check; do
        set +e
        (set -e; "$check")
        status=$?
        set -e
        case $status in
            0) echo "installcheck: ok: $check" ;;
            77) ;;
            *) fail "failed: $check" ;;
        esac
    done
}

# Runs a program with nothing from the environment, but what --disable-rpath leaves to it.
run() { env -i ${LD_LIBRARY_PATH:+"LD_LIBRARY_PATH=$LD_LIBRARY_PATH"} "$@"; }

variable() { pkg-config --variable="$1" uni20cuda; }
with() { [ "$(variable "with_$1")" = 1 ]; }

# needs FILE PATTERN: whether the file loads such a library itself.
needs() { readelf -d "$1" | grep NEEDED | grep -qiE "$2"; }

require_cxx() { have "${CXX%% *}" || skip "there is no C++ compiler"; }
require_cuda() { with cuda || skip "the library has no CUDA"; }

have pkg-config || fail "pkg-config is missing; install pkg-config or pkgconf"
: "${CXX:=c++}"

# PKG_CONFIG_SYSROOT_DIR would move the CUDA toolkit's folders too.
mkdir pkgconfig
for file in "$DESTDIR$PKGCONFIGDIR"/uni20cuda*.pc; do
    sed -E -e "s,^(prefix|exec_prefix|libdir|includedir)=/,\\1=$DESTDIR/," "$file" \
        >"pkgconfig/${file##*/}"
done
export PKG_CONFIG_PATH="$work/pkgconfig" PATH="$DESTDIR$BINDIR:$PATH"
export LD_LIBRARY_PATH="$CUDA_LIBRARY_PATH"
