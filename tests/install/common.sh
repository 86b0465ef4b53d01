# shellcheck shell=sh
# What the checks of an installed library share. install.mk sets their environment.
# Each works in a temporary folder, on copies of the programs here.
set -eu
here=$(cd "$(dirname "$0")/../install" && pwd)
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

quietly() { "$@" >output 2>&1 || { cat output >&2; fail "this failed: $*"; }; }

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

# pkg-config quotes its answers for a shell: a space in a folder's name follows a backslash.
variable() { pkg-config --variable="$1" uni20cuda | sed 's/\\ / /g'; }

# using FLAGS COMMAND...: runs the command with pkg-config's flags at its end, as make would.
using() {
    flags=$1
    shift
    eval '"$@"' "$flags"
}

with() { [ "$(variable "with_$1")" = 1 ]; }

# needs FILE PATTERN: whether the file loads such a library itself.
needs() { readelf -d "$1" | grep NEEDED | grep -qiE "$2"; }

# first_block LANGUAGE PAGE: the first fenced block of that language in a Markdown page.
first_block() { sed -n "/^\`\`\`$1\$/,\$p" "$2" | sed -n '1d; /^```$/q; p'; }

# check_program_of PAGE: builds the page's C program, which must print the page's text block.
check_program_of() {
    first_block c "$1" >program.c
    first_block text "$1" >expected
    # shellcheck disable=SC2086 # lists of words
    using "$(pkg-config --cflags --libs uni20cuda)" \
        $CC -Wall -Wextra -Werror $LDFLAGS -o program program.c
    run ./program >printed
    diff -u expected printed
}

require_fortran() { [ "$UNI20_FORTRAN" ] || skip "configure found no gfortran"; }
require_lapack() { with lapack || skip "the host device has no LAPACK"; }
require_cxx() { have "${CXX%% *}" || skip "there is no C++ compiler"; }
require_cuda() { with cuda || skip "the library has no CUDA"; }

have pkg-config || fail "pkg-config is missing; install pkg-config or pkgconf"
: "${CXX:=c++}"

# PKG_CONFIG_SYSROOT_DIR would move the CUDA toolkit's folders too.
mkdir pkgconfig
stage=$(printf '%s\n' "$DESTDIR" | sed 's/ /\\\\ /g')
for file in "$DESTDIR$PKGCONFIGDIR"/uni20cuda*.pc; do
    sed -E -e "s,^(prefix|exec_prefix|libdir|includedir)=/,\\1=$stage/," "$file" \
        >"pkgconfig/${file##*/}"
done
export PKG_CONFIG_PATH="$work/pkgconfig" PATH="$DESTDIR$BINDIR:$PATH"
export LD_LIBRARY_PATH="$CUDA_LIBRARY_PATH"
