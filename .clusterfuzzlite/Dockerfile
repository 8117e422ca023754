FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install --yes --no-install-recommends \
    ninja-build flatbuffers-compiler libflatbuffers-dev libcli11-dev libfmt-dev libhwy-dev \
    libpugixml-dev libtomlplusplus-dev nlohmann-json3-dev
COPY . $SRC/litecheck
COPY .clusterfuzzlite/build.sh $SRC/build.sh
WORKDIR $SRC/litecheck
