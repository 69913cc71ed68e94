# From the repository's root: docker build -f docker/Dockerfile -t gputally .
# With --platform linux/amd64,linux/arm64 it cross-compiles, and needs no emulator.
ARG BASE=debian:12-slim

FROM --platform=$BUILDPLATFORM ${BASE} AS build
ARG TARGETARCH
WORKDIR /source
COPY scripts/lib scripts/lib
RUN bash -ec 'source scripts/lib/install.sh; need tools bundled image "image-$TARGETARCH"'
COPY . .
RUN docker/assemble-root "$TARGETARCH" /image

FROM scratch
COPY --from=build /image /
# "utility" makes NVIDIA's container toolkit inject NVML. GKE mounts it under /usr/local/nvidia.
ENV PATH=/usr/bin \
    GPUTALLY_WEB_LISTEN_ADDRESS=:10478 \
    NVIDIA_DRIVER_CAPABILITIES=utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 65534:65534
EXPOSE 10478
HEALTHCHECK --interval=30s --timeout=5s CMD ["/usr/bin/gputally", "healthcheck"]
ENTRYPOINT ["/usr/bin/gputally"]
