# make conda builds this with rattler-build, after it has gathered the source.
package:
  name: heddle
  version: ${{ env.get("HEDDLE_VERSION") }}

source:
  path: ../../build/conda/source
  use_gitignore: false

build:
  script: build.sh
  dynamic_linking:
    rpaths: [lib, lib/heddle]

requirements:
  build:
    - gcc 14.*
    - gxx 14.*
    - sysroot_${{ target_platform }} 2.34.*
    - make
    - pkg-config
  host:
    - clang-22
    - llvmdev 22.*
    - glib
    - jansson
    - elfutils
    - xxhash
    - libboost-headers
    - zlib
  run:
    - clang-22
    - llvm-openmp 22.*
    - gxx 14.*
    - binutils
    - sysroot_${{ target_platform }} 2.34.*
    - __glibc >=2.34
    - sleef
    - libopenblas
    - cccl 3.0.*
  ignore_run_exports:
    from_package: [xxhash, zlib]

tests:
  - script:
      - heddle doctor

about:
  license: Apache-2.0
  license_file: [LICENSE, NOTICE]
  summary: Builds and runs CUDA, MUSA and BANG C programs on a CPU
