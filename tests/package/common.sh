# What the checks of the package share. They work in a temporary folder, with a copy of the consumer.
# shellcheck shell=bash

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cp -r "$root/tests/package/consumer" "$work"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none

fail() {
  echo "$*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 || fail "$(cat "$work/log")"$'\n'"Failed: $*"
}

# Where the loader finds a library for a program.
loaded_by() {
  ldd "$1" | awk -v name="$2" 'index($1, name) == 1 { print $3 }' | xargs -r realpath
}

# Runs a program on two ranks, from an account that has no cache, and sees that it loads Tessera from the tree.
run_from() {
  local tree=$1 program=$2
  [[ $(loaded_by "$program" libtessera.so) == "$tree"/* ]] || fail "$program does not load libtessera from $tree"
  if ((${PRIVATE_STARPU:-0})); then
    [[ $(loaded_by "$program" libstarpu) == "$tree"/* ]] || fail "$program does not load StarPU from $tree"
  fi
  mkdir -p "$work/home"
  quietly env -u TESSERA_CACHE -u XDG_CACHE_HOME HOME="$work/home" "${MPIEXEC:-mpiexec}" -n 2 "${@:2}"
}
