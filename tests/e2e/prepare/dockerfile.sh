#!/usr/bin/env bash
# Builds deploy/Dockerfile with Buildah, and saves the image localhost/appservice-operator:dockerfile as ARCHIVE.
#
#   dockerfile.sh ARCHIVE
#
# Nothing is pulled. The base image is made here from busybox, with this machine's Go and its caches mounted into it.
set -euo pipefail

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
# A store of its own, so that the caller's images are neither used nor changed.
buildah=(buildah --root "$dir/store" --runroot "$dir/run" --storage-driver vfs)
image=localhost/appservice-operator:dockerfile

base=$("${buildah[@]}" from scratch)
"${buildah[@]}" copy --quiet "$base" /bin/busybox /bin/sh
"${buildah[@]}" config --env PATH=/usr/local/go/bin:/bin --env GOMODCACHE=/go/pkg/mod --env GOCACHE=/go/cache --env GOTMPDIR=/go \
  --env GOPROXY=off --env GOTOOLCHAIN=local "$base"
"${buildah[@]}" commit --quiet "$base" docker.io/library/golang:1.26 >/dev/null

go mod download
mounts="-v $(go env GOROOT):/usr/local/go:ro -v $(go env GOMODCACHE):/go/pkg/mod:ro -v $(go env GOCACHE):/go/cache"
unshare --net make docker-build IMG=$image VERSION=dockerfile DOCKER="${buildah[*]}" DOCKER_FLAGS="--pull-never --isolation chroot $mounts"
"${buildah[@]}" push --quiet $image "oci-archive:$1:$image"
