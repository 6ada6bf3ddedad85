# docker build --tag REPOSITORY:0.1.0 .
# docker build --tag REPOSITORY:0.1.0-cuda --target cuda .
#
# The build needs Go modules, PyPI and the Hugging Face hub. The images need no network.

FROM golang:1.27.5-bookworm AS build
ARG GOPROXY
ARG PIP_INDEX_URL
ARG HF_ENDPOINT
RUN apt-get update && apt-get install --yes --no-install-recommends python3-pip
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build
RUN tools/image/bake.sh /out && mkdir /empty

FROM build AS build-cuda
ARG PIP_INDEX_URL
RUN tools/image/cuda.sh /out

FROM nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04 AS cuda
COPY --from=build-cuda /out /opt/medrel
COPY --from=build --chown=65532:65532 /empty /var/lib/medrel
ENV PATH=/opt/medrel/bin:$PATH
ENV MEDREL_HOME=/var/lib/medrel
ENV MEDREL_ONNXRUNTIME=/opt/medrel/lib/libonnxruntime.so
ENV MEDREL_BUNDLES=/opt/medrel/models
ENV CUDA_CACHE_PATH=/tmp/cuda-cache
USER 65532:65532
ENTRYPOINT ["medrel"]

FROM gcr.io/distroless/cc-debian12:nonroot AS cpu
COPY --from=build /out /opt/medrel
COPY --from=build --chown=65532:65532 /empty /var/lib/medrel
ENV PATH=/opt/medrel/bin:$PATH
ENV MEDREL_HOME=/var/lib/medrel
ENV MEDREL_ONNXRUNTIME=/opt/medrel/lib/libonnxruntime.so
ENV MEDREL_BUNDLES=/opt/medrel/models
USER 65532:65532
ENTRYPOINT ["medrel"]
