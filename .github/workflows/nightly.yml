name: Nightly fuzzing

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-fuzzing

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 150
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
      - uses: actions/checkout@v7
      - uses: ./.github/actions/toolchain
      - uses: actions/cache/restore@v6
        with:
          path: build/fuzz-work
          key: fuzz-work-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-work-
      - run: ./dev fuzz --seconds 3600
      - run: ./dev run check --tiers all --cases 300000 --seed random
        if: ${{ !cancelled() }}
      - uses: actions/cache/save@v6
        if: always()
        with:
          path: build/fuzz-work
          key: fuzz-work-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: findings
          path: findings
          if-no-files-found: ignore
