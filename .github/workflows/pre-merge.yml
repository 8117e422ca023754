name: Pre-merge

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # Tests open what earlier releases stored.
      - uses: ./.github/actions/toolchain
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - run: ./dev fuzz --seconds 120
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: findings
          path: findings
          if-no-files-found: ignore
