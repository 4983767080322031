name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    # .ci/run needs root on Debian, and its real node makes namespaces and cgroups.
    container:
      image: golang:1.26-bookworm
      options: --privileged --cgroupns=host --volume /lib/modules:/lib/modules:ro
    env:
      CORPUS_URL: ${{ vars.CORPUS_URL }}
    steps:
      - uses: actions/checkout@v5
        with:
          # The upgrade test builds the released commits.
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache
            /go/pkg/mod
          key: ci-${{ hashFiles('**/go.sum', '.ci/run') }}
      - name: Load the kernel module that the real node needs
        run: apt-get update -qq && apt-get install -y -qq kmod && modprobe br_netfilter
      # The public applications that three tests move in are not ours to commit.
      - name: Fetch the public applications
        if: env.CORPUS_URL != ''
        run: |
          mkdir "$RUNNER_TEMP/corpus"
          curl --fail --silent --show-error --location "$CORPUS_URL" | tar -xz -C "$RUNNER_TEMP/corpus"
          echo "CORPUS=$RUNNER_TEMP/corpus" >>"$GITHUB_ENV"
      - name: Do without the public applications
        if: env.CORPUS_URL == ''
        run: |
          echo "::warning::The tests that move public applications in are left out. Set the variable CORPUS_URL to a .tar.gz of their manifests."
          echo "TEST_FLAGS=-skip Public" >>"$GITHUB_ENV"
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run
