#!/usr/bin/env bash
# Usage: mpirun-local.sh RANKS PROGRAM [ARGUMENTS]
# Runs an MPI program on this machine. Open MPI's settings are passed as variables, which other MPIs ignore.
set -euo pipefail

ranks=$1
shift
cores=$(lscpu --parse=socket,core 2>/dev/null | grep -v '^#' | sort -u | wc -l) || cores=$(getconf _NPROCESSORS_ONLN)

if ((EUID == 0)); then
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi
if ((ranks > cores)); then
  export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
fi
# The ranks share memory, so no network interface needs to be opened.
export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader}
exec mpirun -n "$ranks" "$@"
