# The bundle is plain JavaScript, so one native build serves every architecture, with no emulation.
FROM --platform=$BUILDPLATFORM docker.io/library/node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM gcr.io/distroless/nodejs24-debian13:nonroot
# A number, because the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
ENTRYPOINT ["/nodejs/bin/node", "/app/capn.mjs"]
# There is no package.json here to say that the bundle is an ES module, so its name has to.
COPY --from=build /src/dist/capn.js /app/capn.mjs
