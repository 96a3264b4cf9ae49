#!/usr/bin/env bash
set -euo pipefail

# The compilers have no activation scripts, so every setting is here.
export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
make -s -j"$CPU_COUNT" install PACKAGES=manual PREFIX="$PREFIX" CC=gcc CXX=g++ CCCL=none \
    CLANG="$PREFIX/bin/clang-22" INSTALLED_CLANG=clang-22 LLVM_CONFIG="$PREFIX/bin/llvm-config" \
    LIBCLC=borrowed/nvptx64--.bc \
    CPPFLAGS="-isystem $PREFIX/include -isystem borrowed -Wno-error" CFLAGS=-O2 \
    LDFLAGS="-Lborrowed -L$PREFIX/lib -Wl,-rpath,$PREFIX/lib"

# Heddle uses its environment's tools and headers, even where that is not activated.
cd "$PREFIX/lib/heddle"
mkdir tools cccl
ln -s ../../../bin/{clang-22,g++,ld,ar} ../../{libsleef.so.3,libgcc_s.so.1,libstdc++.so.6,libomp.so} tools
ln -s ../../../include/{thrust,cub,cuda,nv} cccl
