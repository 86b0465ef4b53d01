#!/bin/sh
# cuda-depends.sh PC-FILE
# Prints a dependency on each package that holds one of the CUDA libraries that PC-FILE links.
# Debian and NVIDIA name those packages differently, so dpkg is asked.
set -eu
folder=$(sed -n 's/^cudalibdir=//p' "$1")

# The linker's search: the toolkit's folder, and then the compiler's.
find_library() {
    if [ -n "$folder" ] && [ -e "$folder/$1" ]; then
        echo "$folder/$1"
    else
        cc -print-file-name="$1"
    fi
}

# The archive suits later libraries of the major version that it was built with.
print_dependency() {
    version=$(dpkg-query -W -f '${source:Upstream-Version}' "$1")
    printf '%s (>= %s), %s (<< %s), ' "${1%:*}" "$version" "${1%:*}" $((${version%%.*} + 1))
}

grep -qx with_cuda=1 "$1" || exit 0
# cuSOLVER itself loads the last two.
for library in libcudart_static.a libcublas.so libcusolver.so libcusparse.so libnvJitLink.so; do
    path=$(realpath "$(dirname "$(find_library $library)")")/$library
    if owner=$(dpkg-query -S "$path" 2>/dev/null); then
        print_dependency "${owner%%: *}"
    else
        echo "warning: no package holds $library, so a program needs this toolkit to link" >&2
    fi
done
