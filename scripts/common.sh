# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: the Debian packages they need, and how they build.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"

build_packages=(
    cmake
    g++
    gnuradio
    gnuradio-dev
    libarchive-dev
    libboost-program-options-dev
    libeigen3-dev
    libfftw3-dev
    libfmt-dev
    libhwy-dev
    libssl-dev
    ninja-build
    nlohmann-json3-dev
    pkg-config
    pybind11-dev
    python3-dev
    python3-matplotlib
    python3-numpy
    zlib1g-dev
)
test_packages=(
    gir1.2-gtk-3.0
    libgmock-dev
    libgtest-dev
    python3-jsonschema
    python3-pytest
    python3-scipy
    python3-skimage
    python3-sklearn
    python3-yaml
    xauth
    xvfb
)

# CMake reads the first only for a new build folder, so one made by hand keeps its generator.
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$CMAKE_BUILD_PARALLEL_LEVEL}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; assuming that you have these or their like: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ ^installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    # One stale source fails the update, though the packages may well be there.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
