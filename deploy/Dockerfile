# From the project's root: docker build --file deploy/Dockerfile --tag toolgate:0.1.0 .

FROM node:22-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc tsconfig.json ./
RUN npm ci --ignore-scripts --no-audit
COPY LICENSE ./
COPY scripts scripts
COPY src src
RUN npm run build
# Of the SQLite binaries, the image needs only its own.
RUN find dist/chunks/sqlite -name '*.node' ! -path "*/linux-$(node --print process.arch)/*.glibc.node" -delete

FROM node:22-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates tini \
  && rm -rf /var/lib/apt/lists/*
RUN install --directory --owner=1000 --group=1000 --mode=0700 /var/lib/toolgate
WORKDIR /opt/toolgate
COPY package.json LICENSE ./
COPY --from=build /build/dist/toolgate.js /build/dist/THIRD-PARTY-NOTICES.txt dist/
COPY --from=build /build/dist/chunks dist/chunks

# A number, so that Kubernetes can tell that it is not root.
USER 1000:1000
# Only /tmp and the volume are written, so the root can be read-only.
ENV HOME=/tmp
VOLUME /var/lib/toolgate
EXPOSE 7345
HEALTHCHECK --timeout=5s CMD ["node", "--eval", "fetch('http://127.0.0.1:7345/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]

# tini passes signals on, and reaps the orphans of hosted servers and commands.
ENTRYPOINT ["tini", "--", "node", "/opt/toolgate/dist/toolgate.js", "--home", "/var/lib/toolgate"]
CMD ["serve", "--host", "0.0.0.0", "--wait-for-settings"]
