# For those who build with Docker, Podman or Buildah: `make docker-build IMG=...`. `make image` needs none of them.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
    -ldflags "-s -w -buildid= -X main.version=$VERSION" -o /appservice-operator ./cmd/appservice-operator

# The program carries its own CA roots.
FROM scratch
COPY --from=build /appservice-operator /appservice-operator
USER 65532:65532
ENTRYPOINT ["/appservice-operator"]
