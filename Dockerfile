# onnxruntime's GPU packages need CUDA 13 and cuDNN, although its installer still calls them "cuda12".
ARG CUDA_IMAGE=nvidia/cuda:13.0.2-cudnn-runtime-ubuntu24.04

FROM node:26-trixie-slim AS packages
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts

FROM packages AS build
COPY . .
# onnxruntime-node is an optional peer, which pruning would take away.
RUN node scripts/build.js \
  && mkdir /kept && mv node_modules/onnxruntime-node node_modules/onnxruntime-common /kept \
  && npm prune --omit=dev --ignore-scripts \
  && mv /kept/* node_modules
# Only what runs is left for the images.
RUN mkdir /release && mv LICENSE app.yml bin dist models node_modules package.json /release

# The provider is not in the npm package: its script downloads it from NuGet.
FROM packages AS cuda-provider
RUN ONNXRUNTIME_NODE_INSTALL=cuda12 node node_modules/onnxruntime-node/script/install.js

# The inference host on a GPU: docker build --target cuda. See docs/host.md.
FROM ${CUDA_IMAGE} AS cuda
# Node links to it.
RUN apt-get update && apt-get install --yes --no-install-recommends libatomic1 && rm -r /var/lib/apt/lists
WORKDIR /app
COPY --from=build /usr/local/bin/node /usr/local/bin/node
COPY --from=build /release ./
COPY --from=cuda-provider /app/node_modules/onnxruntime-node/bin/napi-v6/linux/x64 node_modules/onnxruntime-node/bin/napi-v6/linux/x64
# A base with another major version of CUDA fails here, and not on the GPU machine.
RUN ldd node_modules/onnxruntime-node/bin/napi-v6/linux/x64/libonnxruntime_providers_cuda.so > /tmp/libraries \
  && ! grep -E "lib(cublas|cudart|cudnn).*not found" /tmp/libraries
USER 1000:1000
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3100
EXPOSE 3100
HEALTHCHECK --start-period=300s CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# A container without a GPU fails instead of falling back to the CPU. An explicit --device overrides this.
ENV CODEPROV_DEVICE=cuda
ENTRYPOINT ["node", "bin/codeprov.js", "host"]

# The default target: the App, or any other command, on the CPU.
FROM node:26-trixie-slim AS cpu
# scan, history and audit run git, which needs the certificates to clone over HTTPS.
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates git && rm -r /var/lib/apt/lists
WORKDIR /app
COPY --from=build /release ./
RUN install --directory --owner node --group node /data

# The image's user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 DATA_DIR=/data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=60s CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["node", "bin/codeprov.js"]
CMD ["serve"]
