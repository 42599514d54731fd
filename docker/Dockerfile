# From the project's root:
#   docker build -f docker/Dockerfile -t hopstage .
#   docker build -f docker/Dockerfile -t hopstage:node --target with-node .    # for JavaScript stages

# Any Debian 12 image.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN ./dev package

FROM ${BASE} AS runtime
COPY --from=build /source/build/hopstage_*.deb /tmp/
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends /tmp/hopstage_*.deb \
 && apt-get clean \
 && rm -rf /tmp/hopstage_*.deb /var/lib/apt/lists/*
USER 10001:10001
# Beyond loopback, the server makes a token and prints it, unless HOPSTAGE_TOKEN gives one.
ENV HOPSTAGE_HOST=0.0.0.0 HOPSTAGE_PORT=8888
EXPOSE 8888
# bash is in the base image already; curl would add a dozen libraries.
HEALTHCHECK --interval=10s --timeout=3s CMD ["bash", "-c", \
  "exec 3<>/dev/tcp/127.0.0.1/$HOPSTAGE_PORT && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -qx ok <&3"]
ENTRYPOINT ["hopstage"]
CMD ["serve"]

FROM runtime AS with-node
USER root
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends nodejs \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*
USER 10001:10001

# The last stage is the default.
FROM runtime
