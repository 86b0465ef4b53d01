#!/usr/bin/env bash
# Builds and installs the library with the oldest CUDA that it supports, from conda-forge, and clang.
# It compiles for the default architectures that the other steps leave out.
# Usage: .ci/oldest_cuda.sh WORK-FOLDER [CONFIGURE-OPTION...]
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
work=$(realpath -m "${1:?usage: $0 WORK-FOLDER [CONFIGURE-OPTION...]}")
version=12.4
toolkit=$work/toolkit

if [[ ! -x $toolkit/bin/nvcc ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "skipped: without micromamba there is no CUDA $version"
        exit 0
    fi
    micromamba create -q -y -p "$toolkit" -c conda-forge "cuda-version=$version" cuda-nvcc-impl \
        cuda-cudart-static libcublas-dev libcusolver-dev libcusparse-dev
fi
"$toolkit/bin/nvcc" --version | grep -F "release $version,"

[[ -f $source/configure ]] || autoreconf --install "$source"
mkdir -p "$work/build"
cd "$work/build"
"$source/configure" -q --enable-werror --enable-shared --prefix="$work/prefix" \
    --with-cuda="$toolkit" --with-cuda-arch=70,80 CC=clang CFLAGS=-O0 NVCCFLAGS=-O0 "${@:2}"
make -s -j"$(nproc)"
make -s install
make -s installcheck
