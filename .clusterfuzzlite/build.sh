#!/usr/bin/env bash
# Builds the fuzzers for ClusterFuzzLite or OSS-Fuzz. Run it from the project's root, with CC and
# CXX (Clang 22), CXXFLAGS, LIB_FUZZING_ENGINE and OUT set; CMake reads the first three itself.
set -euo pipefail

folder=$(mktemp -d "${WORK:-${TMPDIR:-/tmp}}/litecheck-XXXXXX")
trap 'rm -rf "$folder"' EXIT
mkdir -p "$OUT"
out=$(realpath "$OUT")

# Debian's libFuzzer needs libstdc++ whatever the flags say. The linker drops it where it is unused.
libraries=""
[[ ${CXXFLAGS:-} != *-stdlib=libc++* ]] || libraries="-lc++ -l:libstdc++.so.6"
cmake -S . -B "$folder" -G Ninja -DLITECHECK_TESTS=OFF -DLITECHECK_FUZZERS=ON \
  -DLITECHECK_SELF_CONTAINED=ON -DLITECHECK_FUZZ_ENGINE="$LIB_FUZZING_ENGINE" \
  -DCMAKE_BUILD_RPATH="\$ORIGIN/lib" -DCMAKE_CXX_STANDARD_LIBRARIES="$libraries"
cmake --build "$folder" --target fuzzers

for fuzzer in "$folder"/bin/fuzz_*; do
  name=$(basename "$fuzzer")
  cp "$fuzzer" "$out/"
  cp fuzz/litecheck.dict "$out/$name.dict"
  (cd "corpus/${name#fuzz_}" && cmake -E tar cf "$out/${name}_seed_corpus.zip" --format=zip .)
done

# Distributions ship Highway only as a shared library, and the fuzzers run on another machine.
mkdir -p "$out/lib"
ldd "$folder/bin/fuzz_model_bytes" | awk '/libhwy/ { print $3 }' | xargs -r cp -t "$out/lib"
