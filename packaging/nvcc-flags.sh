#!/bin/sh
# nvcc-flags.sh FLAG...
# Prints the NVCCFLAGS that give a distribution's C++ flags to nvcc's host compiler.
set -eu

# -Xcompiler splits its argument at commas, so a flag that has one is left for nvcc to forward.
printf '%s' -forward-unknown-to-host-compiler
for flag; do
    case $flag in
    -fexceptions) ;; # It would make every program link the C++ runtime.
    *,*) printf ' %s' "$flag" ;;
    *) printf ' -Xcompiler %s' "$flag" ;;
    esac
done
echo
