# shellcheck shell=bash
# Set-up that the scripts share. Sourcing this moves to the top of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Compilers, PoCL's among them, allocate so much that these save a tenth of their time.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.tcache_count=4096

step() {
  printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Assuming that it has its own forms of: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  step "Installing ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  # One unreachable source fails the update, and the packages may well come from another.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# Installs what the build needs, and any packages named.
install_build_tools() {
  install_packages g++ cmake ninja-build \
    libfmt-dev libcli11-dev zlib1g-dev libgtest-dev libgmock-dev nlohmann-json3-dev \
    ocl-icd-opencl-dev pocl-opencl-icd libclang-15-dev libclang-cpp15-dev llvm-15-dev "$@"
}

# Installs what the tests and linters need, and puts it on the PATH.
install_test_tools() {
  install_build_tools python3 python3-dev python3-venv git ccache \
    clang-15 clang-format-15 clang-tidy-15 oclgrind shellcheck
  if ! cmp -s scripts/requirements.txt .venv/requirements.txt; then
    step "Setting up .venv"
    python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check -r scripts/requirements.txt
    cp scripts/requirements.txt .venv/requirements.txt
  fi
  export PATH="$PWD/.venv/bin:$PATH"
}

configure_for_tests() {
  export CLYTH_BUILD_DIR=${CLYTH_BUILD_DIR:-$PWD/build-test}
  # Paths below here are hashed as relative ones, so the test of the wheel, which builds a clone,
  # finds these objects in the cache.
  export CCACHE_BASEDIR=$PWD
  # With no optimization it builds in half the time, and keeps its assertions.
  configure "$CLYTH_BUILD_DIR" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-D_GLIBCXX_ASSERTIONS \
    -DCLYTH_WERROR=ON -DCLYTH_GTESTS_IN_ALL=OFF -DPython_EXECUTABLE="$PWD/.venv/bin/python"
}

# configure_sanitized FOLDER [OPTION]...: Clang instruments in less than half the time of g++.
configure_sanitized() {
  export CCACHE_BASEDIR=$PWD
  export LSAN_OPTIONS=suppressions=$PWD/tests/sanitizers/leaks.txt:print_suppressions=0
  # Clang 15's runtime now and then misreads the bounds of a loaded library's thread-local block,
  # and the leak check then crashes.
  export ASAN_OPTIONS=intercept_tls_get_addr=0
  export UBSAN_OPTIONS=print_stacktrace=1
  configure "$@" -DCLYTH_SANITIZE=ON -DCMAKE_CXX_COMPILER=clang++-15 -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON
}

# configure FOLDER [OPTION]...: the options apply to a new folder only.
configure() {
  if [[ -f $1/CMakeCache.txt ]]; then
    cmake --log-level=WARNING -S . -B "$1"
  else
    cmake --log-level=WARNING -S . -G Ninja -DCMAKE_UNITY_BUILD=ON -B "$@"
  fi
}
