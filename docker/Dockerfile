# From the repository's root: docker build -f docker/Dockerfile -t gputally .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY scripts/lib scripts/lib
RUN bash -c 'set -e; source scripts/lib/setup.sh; install_libraries'
COPY . .
RUN cmake --preset release -DGPUTALLY_BUILD_TESTS=OFF \
 && ninja -C build/release -j "$(nproc)" gputally \
 && docker/assemble-root build/release/gputally /image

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
