#!/usr/bin/env bash
# Tests the portable kernels under qemu: ray casting on aarch64, and rendering too on x86 processors without AVX2.
# Usage: tests/cross.sh BUILD, where BUILD is a configured native build folder.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
arm=$build/aarch64

# Emulation is some tens of times slower, so the tests cast fewer rays.
export RAYKILN_TEST_DIVISOR=${RAYKILN_TEST_DIVISOR:-100}

# Unpacks Debian's arm64 packages into the build folder. apt gets lists of its own there, so the system's
# packages and architectures stay as they are.
fetch_arm_libraries() {
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State::Lists="$arm/apt/lists" -o Dir::Cache="$arm/apt")
    mkdir -p "$arm/apt/lists/partial"
    "${apt[@]}" update
    (cd "$arm/apt" && "${apt[@]}" download libtbb-dev libtbb12 libtbbmalloc2 libtbbbind-2-5 libhwy-dev libhwy1)
    for package in "$arm"/apt/*.deb; do
        dpkg-deb --extract "$package" "$arm/apt/unpacked"
    done
    mv "$arm/apt/unpacked" "$arm/root"
}

test_aarch64() {
    echo "== aarch64"
    [[ -d $arm/root ]] || fetch_arm_libraries
    cmake -S "$source" -B "$arm/build" -G Ninja --log-level=WARNING --toolchain "$source/cmake/aarch64.cmake" \
        -DCMAKE_PREFIX_PATH="$arm/root/usr" -DRAYKILN_ACCEL_ONLY=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
    cmake --build "$arm/build"
    ctest --test-dir "$arm/build" --output-on-failure --no-tests=error
}

test_x86() {
    echo "== x86-64 as $1"
    qemu-x86_64 -cpu "$1" "$build/tests/accel/accel_tests"
    qemu-x86_64 -cpu "$1" "$build/render" "$source/scenes/showpiece.bmt" -o "$build/$1.exr" --size 56x28 --spp 32
    "$build/render" diff "$source/tests/regression/references/showpiece.exr" "$build/$1.exr"
}

cmake --build "$build" --target accel_tests render
test_x86 Nehalem # SSE4.2, but no AVX
test_x86 qemu64  # not even SSE4
test_aarch64
