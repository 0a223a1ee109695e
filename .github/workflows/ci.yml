# Tests every change on Linux, Windows and macOS, and builds the binary and the wheel for each. A tag such as v0.2.0
# also puts them into a draft release.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always
  # The `rust-version` of Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rustfmt,clippy
      - run: sudo apt-get update && sudo apt-get install -y libopenmpi-dev libclang-dev
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --all-features --locked -- -D warnings

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --workspace --locked --no-fail-fast

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older system, so that the binary also runs where the C library is older.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: darwinjit, rustflags: "" }
          - { os: macos-14, target: aarch64-apple-darwin, binary: darwinjit, rustflags: "" }
          # With the C runtime linked in, the binary needs no Visual C++ redistributable.
          - { os: windows-2022, target: x86_64-pc-windows-msvc, binary: darwinjit.exe, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --release --locked --package darwinjit --target "$TARGET"
      - name: Try the binary, and pack it
        run: |
          mkdir "darwinjit-$TARGET" dist
          cp -r "target/$TARGET/release/$BINARY" README.md LICENSE-* docs "darwinjit-$TARGET"
          "darwinjit-$TARGET/$BINARY" run --cycles 200 --verify --out trial
          if [ "$RUNNER_OS" = Windows ]; then
              7z a "dist/darwinjit-$TARGET.zip" "darwinjit-$TARGET"
          else
              tar -czf "dist/darwinjit-$TARGET.tar.gz" "darwinjit-$TARGET"
          fi
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build the wheel, which serves every Python from 3.10 on, and test it
        run: |
          python -m pip install maturin pandas pytest
          maturin build --release --locked --target "$TARGET" --out dist
          python -m pip install dist/*.whl
          pytest --import-mode=importlib python/tests
      - uses: actions/upload-artifact@v4
        with:
          name: darwinjit-${{ matrix.target }}
          path: dist/*

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [lint, test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
