# docker build --target cpu|cuda|trainer --build-arg COMMIT=$(git rev-parse --short=12 HEAD) .

FROM rust:1-bookworm AS rust

FROM golang:1.26-bookworm AS source
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
ARG COMMIT=unknown

FROM source AS built
RUN make install DESTDIR=/out COMMIT="$COMMIT"

FROM source AS built-cuda
RUN make install DESTDIR=/out COMMIT="$COMMIT" DEVICE=cuda

FROM nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04 AS cuda
COPY --from=built-cuda /out /
ENV SUASION_DEVICE=cuda
USER 10001:10001
ENTRYPOINT ["suasion"]
CMD ["run"]

FROM python:3.11-slim-bookworm AS trainer
RUN apt-get update && apt-get install -y --no-install-recommends make wordnet-base && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /work --create-home trainer
COPY --from=built /out /
COPY --from=source /src/Makefile /src/
COPY --from=source /src/deploy/install.mk /src/deploy/
COPY --from=source /src/internal/e2e/kafka.mk /src/internal/e2e/
COPY --from=source /src/trainer /src/trainer
RUN make -C /src install-trainer
USER 10001:10001
WORKDIR /work
ENTRYPOINT ["suasion-train"]

# Last, so that it is the default.
FROM debian:bookworm-slim AS cpu
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libstdc++6 && rm -rf /var/lib/apt/lists/*
COPY --from=built /out /
USER 10001:10001
ENTRYPOINT ["suasion"]
CMD ["run"]
