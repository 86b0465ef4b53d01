#!/bin/sh
# TAP: which architectures --with-cuda-arch chooses, for a given toolkit and given GPUs.
script=$(dirname "$0")/cuda-archs.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cuda_12='50 52 53 60 61 62 70 72 75 80 86 87 89 90'
cuda_13='75 80 86 87 88 89 90 100 110 103 120 121'

cat >"$work/nvidia-smi" <<'END'
#!/bin/sh
[ "$GPUS" ] || { echo "NVIDIA-SMI has failed: there is no driver"; exit 9; }
printf '%s\n' $GPUS
END
chmod +x "$work/nvidia-smi"

# check TITLE WANTED TOOLKIT GPUS PATTERN: the messages and the output match the pattern.
number=0
check() {
    number=$((number + 1))
    # shellcheck disable=SC2086 # a list of words
    got=$(GPUS=$4 PATH=$work:$PATH sh "$script" "$2" $3 2>&1 || echo refused)
    # shellcheck disable=SC2254 # a pattern
    case $got in
        $5) echo "ok $number - $1" ;;
        *) printf '%s\n' "$got" | sed 's/^/# /' && echo "not ok $number - $1" ;;
    esac
}

check portable_covers_a_t4 portable "$cuda_13" 9.0 '75 80 90'
check portable_covers_a_v100_where_the_toolkit_does portable "$cuda_12" '' '70 80 90'
check native_takes_each_kind_of_gpu_once native "$cuda_13" '12.0 7.5 12.0' '75 120'
check native_takes_ptx_for_a_gpu_newer_than_the_toolkit native "$cuda_12" 12.0 90
check native_is_portable_without_a_gpu native "$cuda_13" '' '75 80 90'
check native_names_a_gpu_that_the_toolkit_dropped native "$cuda_13" '7.0 8.6' '*7.0. Use CUDA 12.?86'
check native_names_a_gpu_that_is_too_old native "$cuda_12" 6.1 '*6.1. It needs 7.0*70 80 90'
check a_list_is_sorted 120,80,90,80 "$cuda_13" '' '80 90 120'
check an_architecture_that_nvcc_lacks_is_refused 70,80 "$cuda_13" '' '*70 is not*: 75 80*refused'
check an_architecture_before_volta_is_refused 60 "$cuda_12" '' '*60 is not*: 70 72*refused'
check a_malformed_list_is_refused 8.0 "$cuda_13" '' '*such as 80,90*refused'
echo "1..$number"
