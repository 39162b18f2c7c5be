# Pushing a tag such as v0.1.0 builds `canon` for each system and drafts a release with the archives.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, so that the binary asks little of glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5

      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target "$TARGET"

      - name: Check that the tag is the package's version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      - name: Test
        if: matrix.target != 'x86_64-apple-darwin'
        run: cargo +stable test --locked

      - name: Build
        run: cargo +stable build --locked --release --target "$TARGET"

      - name: Pack
        run: |
          name="canon-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name" dist
          cp -r README.md LICENSE-* src/text/data/english.LICENSE src/syntax/data/lexicon.LICENSE docs schemas "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/canon.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/canon" "$name"
            tar czf "dist/$name.tar.gz" "$name"
          fi

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true

      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum canon-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes canon-* SHA256SUMS
