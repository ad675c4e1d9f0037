# A tag such as v0.2.0 gets a draft release with all packages. A person publishes it.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The packages take their libraries, and those libraries' licences and source, from Debian.
    container:
      image: debian:12
      options: --cap-add SYS_PTRACE
    steps:
      - run: apt-get update && apt-get upgrade -y && apt-get install -y ca-certificates git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --system safe.directory '*'
      - run: build-aux/setup --for release -- --enable-werror
      - name: Check that the tag is this version
        run: test "$GITHUB_REF_NAME" = "v$(build/unscathed --version | sed -n '1s/.* //p')"
      - run: build-aux/install-runners
      - run: make -C build release
      - run: PATH="$PWD/build/runners/bin:$PATH" make -C build check-packages E2E_FLAGS=--no-skips
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: build/release
          if-no-files-found: error

  attach:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - run: gh run download "$GITHUB_RUN_ID" --name release
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes unscathed* SHA256SUMS
