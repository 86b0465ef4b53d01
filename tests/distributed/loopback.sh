# shellcheck shell=sh
# Settings for a small job that stays on this machine. Each MPI ignores those of the others.

# isolate SCRIPT: runs the script again in a network namespace that has only loopback, or returns
# false if it cannot make one. No setting keeps Open MPI's launcher from listening on every interface.
isolate() {
    [ -z "${JOB_IS_ISOLATED-}" ] || return 0
    export JOB_IS_ISOLATED=1 PATH="$PATH:/usr/sbin:/sbin"
    for options in -n -rn; do
        if unshare $options ip link set lo up 2>/dev/null; then
            # shellcheck disable=SC2016 # for the inner shell
            exec unshare $options sh -c 'ip link set lo up && exec sh "$0"' "$1"
        fi
    done
    return 1
}

# Open MPI: as root, with more ranks than cores, without ssh, and by TCP on loopback.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_plm_rsh_agent=false
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_osc=^ucx
export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo PRTE_MCA_if_include=lo

# MPICH.
export HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,sm FI_PROVIDER=tcp FI_TCP_IFACE=lo

export NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1

# hwloc would look for GPUs by calling on X servers.
export HWLOC_COMPONENTS=-gl,-opencl
