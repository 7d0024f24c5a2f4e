# docker buildx build --platform linux/amd64,linux/arm64 -t mutbox .
ARG GO_IMAGE=golang:1.26-bookworm
ARG BASE_IMAGE=python:3.13-slim-bookworm
# Where the base image's Python looks for packages.
ARG SITE_PACKAGES=/usr/local/lib/python3.13/site-packages

# All that runs, runs on the builder's own architecture.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
ARG BUILDARCH
ARG TARGETARCH
RUN case $TARGETARCH in amd64) target=x86_64-linux-gnu ;; arm64) target=aarch64-linux-gnu ;; *) exit 1 ;; esac \
    && cross=$([ "$TARGETARCH" = "$BUILDARCH" ] || echo "gcc-$target libc6-dev-$TARGETARCH-cross" | tr _ -) \
    && apt-get update -qq && apt-get install -y -qq --no-install-recommends python3-pip $cross \
    && ln -s "/usr/bin/$target-gcc" /usr/local/bin/target-gcc
# pytest is plain Python, so it serves both architectures.
ARG SITE_PACKAGES
RUN pip install --no-cache-dir --no-compile --target "/out$SITE_PACKAGES" "pytest==9.*"
WORKDIR /src
COPY go.mod go.sum ./
RUN --mount=type=cache,target=/go/pkg/mod go mod download
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    GOARCH=$TARGETARCH CC=/usr/local/bin/target-gcc scripts/build /out/usr/local/bin/mutbox \
    && install -D images/entrypoint.sh /out/usr/local/bin/mutbox-entrypoint \
    && install -D -m 644 /dev/null /out/etc/mutbox-image

FROM $BASE_IMAGE
COPY --from=build /out/ /
WORKDIR /workspace
ENTRYPOINT ["mutbox-entrypoint"]
