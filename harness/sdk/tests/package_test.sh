#!/usr/bin/env bash
# Usage: package_test.sh SOURCE WORK
# Builds the starter project against a git URL with g++, installs and packages that litecheck, and
# builds two projects against the installed one with Clang. WORK keeps the long build between runs.
set -euo pipefail
source=$1 work=$2
clang=(-G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
mkdir -p "$work"
cd "$work"
rm -rf prefix 'moved prefix' starter planted tutorial deb findings ./*.deb

# expect STATUS PATTERN COMMAND...
expect() {
  local status=0
  "${@:3}" >output.txt 2>&1 || status=$?
  if [[ $1 == failure && $status != 0 || $1 == "$status" ]] && grep -qE -- "$2" output.txt; then
    return
  fi
  tail -n 60 output.txt
  echo "expected status $1 and '$2', and got status $status, from: ${*:3}"
  exit 1
}

# The working tree as it is now, committed or not.
git init --quiet --bare --initial-branch=main repository.git
in_repository() { git --git-dir=repository.git --work-tree="$source" "$@"; }
in_repository add --all -- ':/' ':/!corpus'
in_repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
  commit --quiet --allow-empty --message 'The tree under test'
# FetchContent leaves the checkout of an earlier run as it was.
checkout=fetched/_deps/litecheck-src
if [[ -d $checkout ]]; then git -C "$checkout" pull --quiet --ff-only origin main; fi

expect 0 'no fuzzers for my_kernels' cmake -G Ninja -S "$source/docs/starter" -B fetched \
  "-DLITECHECK_GIT_URL=file://$work/repository.git" -DLITECHECK_INSTALL=ON \
  -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-Werror
expect 0 '' cmake --build fetched --parallel "$(nproc)"
expect 0 'my_kernels.DEPTHWISE_CONV_2D.int8 .* Passed' ctest --test-dir fetched

expect 0 'package: .*\.deb generated' cpack --config fetched/_deps/litecheck-build/CPackConfig.cmake
expect 0 'Depends: .*libpugixml' dpkg-deb --info litecheck_*.deb
dpkg-deb --extract litecheck_*.deb deb
# Users have Debian's C++ library, which is older than the compiler's.
LD_LIBRARY_PATH=/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)
export LD_LIBRARY_PATH
expect 0 "libstdc.* => $LD_LIBRARY_PATH/" ldd deb/usr/bin/litecheck
expect 0 PASSED env LD_BIND_NOW=1 deb/usr/bin/litecheck check --ops RELU --cases 10

expect 0 '' cmake --install fetched/_deps/litecheck-build --prefix "$work/prefix"
mv prefix 'moved prefix'
prefix="$work/moved prefix"
installed=("$prefix/bin/litecheck" check --ops RELU --types float32 --cases 10 --target litert:ref)
expect 0 PASSED env "LITECHECK_PYTHON=$source/build/venv/bin/python" "${installed[@]}"
/usr/bin/python3 -m venv --without-pip empty
expect 2 "pip install .*moved prefix/share/litecheck/shims/requirements.txt" \
  env "PATH=$work/empty/bin" "${installed[@]}"

expect 0 'commands did as the page says' env "PATH=$prefix/bin:$PATH" \
  python3 "$source/harness/sdk/tests/follow_page.py" "$source/docs/tutorial.md" tutorial

expect 0 '' cmake "${clang[@]}" -S "$source/docs/starter" -B starter "-DCMAKE_PREFIX_PATH=$prefix"
expect failure 'my_kernels.loads' ctest --test-dir starter
expect 0 '' cmake --build starter
expect 0 '1/1 Test .*my_kernels.DEPTHWISE_CONV_2D.int8 .* Passed' ctest --test-dir starter
expect 0 'Done 500 runs' starter/my_kernels_fuzz_conformance -seed=1 -runs=500

expect 0 '' cmake "${clang[@]}" -S "$source/harness/sdk/tests/project" -B planted "-DCMAKE_PREFIX_PATH=$prefix"
expect 0 '' cmake --build planted
expect 1 'not judged' planted/matcher
expect 0 'RELU.float32 .* Passed' ctest --test-dir planted -R '^planted'
expect 0 'testsuite' cat planted/planted.RELU.float32.xml
expect failure 'unwritten' env PLANTED_FAULT=drops-tail ctest --test-dir planted -R '^planted' --output-on-failure
expect 0 'named.RELU.float32.relu_any .* Passed' ctest --test-dir planted -R relu_any
expect failure 'named.RELU.float32.relu_x16 .*Failed' ctest --test-dir planted -R relu_x16
expect 0 'runtime.RELU.int8 .* Passed' ctest --test-dir planted -R '^runtime.RELU\.(int8|float32)'
expect 0 'runtime.rv32imac.RELU.int8 .* Passed' ctest --test-dir planted -R '^runtime.rv32imac'
expect 0 'Skipped' ctest --test-dir planted -R '^runtime.ADD.int8'
expect 0 'runtime.graphs' ctest --test-dir planted -R '^runtime.graphs' --show-only

# fuzz FAULT FUZZER STATUS PATTERN RUNS
fuzz() { expect "$3" "$4" env "PLANTED_FAULT=$1" "planted/$2" -seed=1 -use_cmp=0 "-runs=$5" -artifact_prefix=planted/; }
fuzz none planted_fuzz_conformance 0 'Done 300 runs' 300
fuzz loads-tail planted_fuzz_conformance failure 'in relu .*planted_kernels.c' 3000
expect 1 'overrun' env PLANTED_FAULT=loads-tail \
  "$prefix/bin/litecheck" replay --target exec:planted/planted_runner findings
fuzz leaky planted_fuzz_conformance failure 'litecheck failure: mismatch: RELU' 3000
fuzz none named_fuzz_conformance failure 'litecheck failure: mismatch: relu_x16' 3000
for mode in conformance malformed quantization structure; do
  fuzz none "runtime_fuzz_$mode" 0 'Done 1000 runs' 1000
done
fuzz expects-zeros runtime_fuzz_conformance failure 'memory-dependent: RELU' 1000000
fuzz trusts-types runtime_fuzz_malformed failure 'accepted: RELU' 1000000
fuzz trusts-scales runtime_fuzz_quantization failure 'accepted: RELU' 1000000
fuzz trusts-offsets runtime_fuzz_structure failure 'ERROR: AddressSanitizer' 1000000
