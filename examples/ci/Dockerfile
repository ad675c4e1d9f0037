# An image with unscathed and pytest. Build it at the top of a fresh checkout of unscathed:
#
#   docker build -f examples/ci/Dockerfile -t unscathed .
#
# Then, in your project:
#
#   docker run --rm -v "$PWD:/project:ro" unscathed \
#       unscathed arm --check --baseline unscathed-baseline.json -- pytest -q
#
# 'docker run --rm unscathed unscathed doctor' says whether your engine needs a flag for that.
FROM debian:12-slim AS build
COPY . /source
RUN /source/build-aux/setup --in /build \
    && /source/build-aux/install-packages packages \
    && make -C /build unscathed-static

# The program is static, so this can be any image.
FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends git python3-pytest \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/unscathed-static /usr/local/bin/unscathed
WORKDIR /project
