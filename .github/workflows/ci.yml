name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Debian 12 has PostgreSQL 15, and the clang-format and clang-tidy that the sources follow.
  checks:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init --shm-size=1g
    timeout-minutes: 40
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade test builds the last release
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  versions:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        postgresql: [14, 16, 17]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install --yes libpq-dev libpg-query-dev libsqlite3-dev libxxhash-dev
      - run: scripts/test-version.sh ${{ matrix.postgresql }}
