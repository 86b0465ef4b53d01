# shellcheck shell=sh
# Settings for a small job that stays on this machine. Each MPI ignores those of the others.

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
