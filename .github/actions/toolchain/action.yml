name: Toolchain
description: Makes GCC 16 and CMake 4.4 the defaults in a debian:12 container

runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v3
      with:
        init-shell: none
        generate-run-shell: false
        post-cleanup: none
    - shell: bash
      run: |
        apt-get install --yes --no-install-recommends libc6-dev
        "$GITHUB_ACTION_PATH/install.sh" /opt/toolchain
        # Sanitized programs load GCC 16's own libstdc++, libasan and libubsan.
        echo /opt/toolchain/gcc/lib >/etc/ld.so.conf.d/00-toolchain.conf
        ldconfig
        echo /opt/toolchain/bin >>"$GITHUB_PATH"
