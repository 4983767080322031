name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  packages: write

defaults:
  run:
    # A login shell, so that micromamba's programs are in PATH.
    shell: bash -leo pipefail {0}

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      # The versions that .ci/run tests the release with.
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: release
          create-args: --channel conda-forge kubernetes-helm=4.2.0 goreleaser=2.11.2 syft=1.44.0
      # Helm, Syft and the image's builder all read Docker's login.
      - name: Log in to the repository's registry
        env:
          TOKEN: ${{ github.token }}
        run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
      - name: Push the image and the chart
        run: |
          make release VERSION="$GITHUB_REF_NAME" REGISTRY="ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" \
            DOWNLOAD_URL="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          gh release create "$GITHUB_REF_NAME" bin/dist/* --verify-tag --prerelease="$PRERELEASE" \
            --notes "[What is new, and how to upgrade]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/docs/changelog.md)"
