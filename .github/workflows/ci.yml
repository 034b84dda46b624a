name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.image }} (PoCL ${{ matrix.pocl }})
    runs-on: ubuntu-24.04
    container: ${{ matrix.image }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {image: "debian:12", pocl: "3.1"}
          - {image: "ubuntu:24.04", pocl: "5.0"}
    steps:
      - uses: actions/checkout@v4
      - name: Install make
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends make
      - name: Test, and compare the quick suite on PoCL with its baseline
        run: make test WERROR=1
      - name: Write the reports
        if: ${{ !cancelled() && hashFiles('build/pocl.json') != '' }}
        run: |
          build/clgauge report build/pocl.json --format junit -o build/pocl.xml
          build/clgauge report build/pocl.json --format html -o build/pocl.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: pocl-${{ matrix.pocl }}
          path: build/pocl.*
          if-no-files-found: ignore

  check:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [lint, test-browser, test-kernels, cross-check]
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup lint
      - run: make ${{ matrix.target }}
