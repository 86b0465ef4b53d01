#!/usr/bin/env bash
# Follows a release from a clone to an installed tarball, for the host alone. It sees commits only.
# Usage: .ci/release.sh WORK-FOLDER [CONFIGURE-OPTION...]
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
work=$(realpath -m "${1:?usage: $0 WORK-FOLDER [CONFIGURE-OPTION...]}")
options=(--enable-werror --enable-shared --without-cuda CFLAGS=-O0 "${@:2}")
clone=$work/clone

build_a_clone() {
    rm -rf "$clone"
    git clone -q "file://$repository" "$clone"
    UNI20_BUILD_DIR=$clone/build "$clone/quickstart" "${options[@]}"
}

# The tarball holds what git tracks, less what only a checkout needs, and what Autotools write.
compare_tarball_with_git() {
    make -s -C "$clone/build" dist
    diff -u --label git --label tarball \
        <(git -C "$clone" ls-files ':!.ci' ':!*.gitignore' | sort) \
        <(tar -tf "$clone"/build/libuni20cuda-*.tar.gz | cut -d/ -f2- |
            grep -vxE '|.*/|build-aux/.*|aclocal.m4|config.h.in|configure|Makefile.in' | sort)
}

# Fills a folder with links to every command on PATH but Autotools'.
link_all_but_autotools() {
    local folder folders
    rm -rf "$1"
    mkdir "$1"
    IFS=: read -ra folders <<<"$PATH"
    for folder in "${folders[@]}"; do
        [[ $folder == /* && -d $folder ]] || continue
        find "$folder/" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort |
            comm -23 - <(find "$1" -mindepth 1 -printf '%f\n' | sort) |
            sed "s|^|$folder/|" | xargs -r -d '\n' ln -s -t "$1"
    done
    rm -f "$1"/{aclocal,autoconf,autoheader,autom4te,automake,autoreconf,libtool}* "$1/m4"
}

# It builds the tarball and its tests, installs it with and without DESTDIR, and uninstalls it.
# It runs one test only, since the RPM's build runs them all from a tarball, with optimization.
distcheck_without_autotools() {
    link_all_but_autotools "$work/bin"
    PATH=$work/bin make -s -j"$(nproc)" -C "$clone/build" distcheck TESTS=packaging/test_versions.sh
}

# As a distribution would. Nothing is at the prefix itself, so this shows that the files can move.
check_a_staged_installation() {
    local goal stage=$work/stage
    rm -rf "$stage"
    for goal in install installcheck uninstall; do
        make -s -C "$clone/build" "$goal" DESTDIR="$stage"
    done
    if find "$stage" ! -type d -o -name '*uni20*' | grep .; then
        echo "make uninstall left the above" >&2
        exit 1
    fi
}

mkdir -p "$work"
build_a_clone
compare_tarball_with_git
check_a_staged_installation
distcheck_without_autotools
