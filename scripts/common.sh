# What the scripts share. Everything that they print goes to standard error.
# shellcheck shell=bash

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$root/build
cmake_options=() # for a new build folder
new_options=(${TESSERA_WERROR:+-DTESSERA_WERROR=ON}) # for an old one too
PATH=$PATH:/usr/local/cuda/bin

# Elsewhere than on Debian and its kin, CMake names what is missing.
install_missing() {
  command -v apt-get >/dev/null || return 0
  local installed package missing=() as_root=()
  # shellcheck disable=SC2016  # dpkg-query expands the fields
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  # An unreachable third-party source should not stop us; a missing package still does.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# What the tests run, beside the project's own programs.
install_test_tools() {
  install_missing scalapack-mpi-test iproute2 util-linux mount python3-matplotlib git file \
    libopenblas0-pthread libopenblas0-serial libopenblas0-openmp
}

# Has the next build make the Python package, for an environment with what its tests need.
enable_python_package() {
  install_missing python3-dev python3-venv
  local venv=$build/python/venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$root/tests/python/requirements.txt" >&2
  new_options+=(-DTESSERA_PYTHON_MODULE=ON -DPython_EXECUTABLE="$venv/bin/python")
}

# Installs what is missing, and builds the named targets. With nothing to do, it prints nothing.
build_targets() {
  install_missing g++ gfortran make patch curl ca-certificates cmake ninja-build ccache pkg-config python3 dpkg-dev \
    libopenmpi-dev openmpi-bin libhwloc-dev libopenblas-dev liblapacke-dev libscalapack-openmpi-dev \
    python3-pip libfmt-dev libcli11-dev nlohmann-json3-dev zlib1g-dev \
    libgtest-dev libgmock-dev librapidcheck-dev
  mkdir -p "$build"
  (
    flock 9
    if [[ ! -e $build/CMakeCache.txt || ! (-e $build/build.ninja || -e $build/Makefile) ]]; then
      ccache=$(command -v ccache || true)
      cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING "${cmake_options[@]}" \
        -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=20 \
        -DCMAKE_CXX_COMPILER_LAUNCHER="$ccache" -DCMAKE_CUDA_COMPILER_LAUNCHER="$ccache"
    fi
    if ((${#new_options[@]} > 0)); then cmake -B "$build" -S "$root" "${new_options[@]}" --log-level=WARNING; fi
    cmake --build "$build" --parallel "$(nproc)" --target "$@" |
      sed -u -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d'
  ) 9>"$build/.lock" >&2
}

# Arguments go to ctest.
run_tests() {
  if [[ ${TESSERA_TEST_DATA:-} ]]; then TESSERA_TEST_DATA=$(realpath "$TESSERA_TEST_DATA"); fi
  exec ctest --test-dir "$build" --output-on-failure --no-tests=error "$@"
}
