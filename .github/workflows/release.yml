name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # A binary needs the glibc that it was built with, and the container's is older than the runner's.
          - { runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { runner: macos-15-intel, container: "" }
          - { runner: macos-15, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --profile dist
      - name: Check that the tag is the version
        run: test "$(target/dist/jev-lens --version)" = "jev-lens ${GITHUB_REF_NAME#v}"
      - run: scripts/archive target/dist/jev-lens target/bundle
      - if: matrix.runner == 'ubuntu-24.04'
        run: target/dist/jev-lens vsix "target/bundle/jev-lens-$GITHUB_REF_NAME.vsix"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/bundle/*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
          path: target/bundle
      - run: scripts/bundle target/bundle "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes target/bundle/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
