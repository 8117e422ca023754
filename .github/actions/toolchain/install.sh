#!/usr/bin/env bash
# install.sh PREFIX: puts GCC 16 and CMake 4.4 from conda-forge into PREFIX/bin.
# Debian 12 has neither, and the official gcc:16 image is built on Debian 13's libraries.
set -euo pipefail
prefix=$1

create() { micromamba create --yes --quiet --override-channels --channel conda-forge "$@"; }

create --prefix "$prefix/cmake" cmake=4.4
# Their dependencies include a C library, which must not stand in for Debian's.
create --prefix "$prefix/gcc" --no-deps {gcc,gxx}_impl_linux-64=16 {binutils,ld}_impl_linux-64 \
  lib{gcc,stdcxx}-devel_linux-64=16 lib{gcc,stdcxx,gomp,sanitizer}=16

mkdir -p "$prefix/bin"
ln -sf "$prefix"/cmake/bin/{cmake,ctest,cpack} "$prefix/bin"
for name in gcc cc g++ c++; do
  printf '#!/bin/sh\nexec "%s" --sysroot=/ "$@"\n' \
    "$prefix/gcc/bin/x86_64-conda-linux-gnu-$name" >"$prefix/bin/$name"
  chmod +x "$prefix/bin/$name"
done
