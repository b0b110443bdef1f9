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
      # Without git, checkout takes an archive, and the FetchContent check needs a repository.
      - name: Install git
        run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - name: Build, test and lint
        run: |
          git config --global --add safe.directory '*'
          .ci/run
