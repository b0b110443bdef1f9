#!/usr/bin/env bash
# Uses a build, after `cpack`, as strangers would, from outside the checkout: installed, as a Debian package, and by
# FetchContent. It changes nothing outside a temporary folder.
# usage: tests/package/check.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
cd "$work"

# build_project NAME [CMAKE_OPTION...]
build_project() {
    cmake --log-level=WARNING --no-warn-unused-cli -G Ninja -S "$here/$1" -B "$1" \
        -DEXAMPLES="$work/prefix/share/doc/raykiln/examples" "${@:2}" >/dev/null
    cmake --build "$1" -- --quiet
}

# With these, find_package(... REQUIRED) of anything that only the other layers need is an error.
accel_only=("-DCMAKE_DISABLE_FIND_PACKAGE_"{OpenImageIOLibraries,Imath,fmt,assimp}"=ON")

sees_the_crate() { "$1" | grep '^2 s: 57600 returns.* 1\.50 m'; }

echo "== The installed program, after its folder has moved"
cmake --install "$build" --prefix first_prefix >/dev/null
mv first_prefix prefix
knot=share/raykiln/scenes/knot.bmt
prefix/bin/render "prefix/$knot" -o installed.png --size 256x256 --spp 16
zgrep '^\.TH' prefix/share/man/man1/render.1.gz

echo "== Its image libraries are loaded only for images"
LD_DEBUG=files prefix/bin/render info "prefix/$knot" >/dev/null 2>loaded.txt
grep --quiet libtbb loaded.txt
if grep -E 'OpenImageIO|OpenEXR' loaded.txt; then exit 1; fi

echo "== A companion is never taken from the working folder"
mkdir alone
cp prefix/bin/render alone/
find prefix -name raykiln-images.so -exec cp {} . \;
if LD_LIBRARY_PATH=. alone/render "prefix/$knot" -o alone.png 2>alone.txt; then exit 1; fi
rm raykiln-images.so
grep 'not fully installed' alone.txt

echo "== The helper program that runs Assimp"
printf '0 0 0 1 0 0 0 1 0\n' >triangle.raw
prefix/bin/render info triangle.raw >/dev/null

echo "== The Debian package"
dpkg-deb --field "$build"/*.deb Depends | grep libopenimageio
dpkg-deb --extract "$build"/*.deb root
root/usr/bin/render "root/usr/$knot" -o packaged.png --size 256x256 --spp 16
cmp installed.png packaged.png

echo "== find_package(raykiln)"
build_project installed -DCMAKE_PREFIX_PATH="$work/prefix"
installed/thumbnail "prefix/$knot" thumbnail.png
cmp installed.png thumbnail.png
installed/thumbnail_from_parts "prefix/$knot" from_parts.png
cmp installed.png from_parts.png
installed/thumbnail_in_library "prefix/$knot" from_library.png
cmp installed.png from_library.png

echo "== find_package(raykiln COMPONENTS accel)"
build_project installed_accel -DCMAKE_PREFIX_PATH="$work/root/usr" "${accel_only[@]}"
sees_the_crate installed_accel/lidar

echo "== FetchContent"
# A repository of its own, so that a source archive or uncommitted work can be checked too.
git init --quiet --bare --initial-branch=main raykiln.git
in_repository() { git -C "$here/../.." --git-dir="$work/raykiln.git" --work-tree=. "$@"; }
in_repository add CMakeLists.txt cmake accel
in_repository -c user.name=check -c user.email=check commit --quiet --no-gpg-sign --message=check
build_project fetched "${accel_only[@]}" -DCMAKE_UNITY_BUILD=ON -DREPOSITORY="file://$work/raykiln.git"
sees_the_crate fetched/lidar

echo "The package works."
