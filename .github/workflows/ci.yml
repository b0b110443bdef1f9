name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The formatter's and the linter's verdicts depend on their versions, which are Debian 12's.
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Build, test and lint
        run: .ci/run

  package:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Build with Clang, and use the package from outside
        run: CXX=clang++ ./dev package -DRAYKILN_WERROR=ON
