#!/bin/sh
# cuda-archs.sh WANTED KNOWN...
# Prints the compute capabilities to compile for, in rising order. WANTED is the value of
# configure's --with-cuda-arch, and KNOWN are the capabilities that nvcc can compile for.
set -eu

# The kernels take __grid_constant__ parameters, which GPUs before Volta lack.
floor=70
wanted=$1
shift
usable=$(printf '%s\n' "$@" | sort -n | awk -v floor=$floor '$1 >= floor')

list() { tr ' ' '\n' | sort -n -u | paste -s -d ' ' -; }

refuse() {
    echo "--with-cuda-arch=$wanted: $*" >&2
    exit 1
}

# Each architecture compiles every kernel again, so these are the oldest and those for which the
# kernels have code of their own. Any other GPU runs one of theirs, or the PTX.
portable() { echo "$(echo "$usable" | head -n 1) 80 90"; }

installed_gpus() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -n 's/^\([0-9][0-9]*\)\.\([0-9]\)$/\1\2/p'
}

# A GPU that is newer than the toolkit gets the latest architecture before it, whose PTX it runs.
native() {
    for gpu in $(installed_gpus); do
        if ! echo "$usable" | awk -v gpu="$gpu" '$1 <= gpu' | tail -n 1 | grep .; then
            if [ "$gpu" -ge $floor ]; then cure='Use CUDA 12'; else cure='It needs 7.0 or later'; fi
            echo "the library will not run on the GPU of compute capability" \
                "${gpu%?}.${gpu#"${gpu%?}"}. $cure." >&2
        fi
    done
}

case ,$wanted, in
    ,portable,) archs=$(portable) ;;
    ,native,)
        archs=$(native)
        : "${archs:=$(portable)}"
        ;;
    *[!0-9,]* | *,,*) refuse "give portable, native, or a list such as 80,90 for 8.0 and 9.0." ;;
    *) archs=$(echo "$wanted" | tr , ' ') ;;
esac
for arch in $archs; do
    echo "$usable" | grep -qx "$arch" ||
        refuse "$arch is not among those that the library and nvcc support: $(echo "$usable" | list)."
done
echo "$archs" | list
