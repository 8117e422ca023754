FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install --yes --no-install-recommends \
    ninja-build flatbuffers-compiler libflatbuffers-dev libcli11-dev libhwy-dev \
    libpugixml-dev libtomlplusplus-dev nlohmann-json3-dev
# The image has Clang 22 and its libc++, but CMake 3.
RUN pip3 install --no-cache-dir 'cmake==4.4.*' && cmake --version | grep 'version 4\.4'
COPY . $SRC/litecheck
COPY .clusterfuzzlite/build.sh $SRC/build.sh
WORKDIR $SRC/litecheck
