# A worker's image with Relweave and its shipped models inside, for Dataflow or Flink.
# Python and Beam must be the versions of the machine that submits the job.
FROM apache/beam_python3.11_sdk:2.77.0 AS beam

FROM python:3.11-slim
COPY --from=beam /opt/apache/beam /opt/apache/beam

# PyPI's PyTorch brings its own CUDA libraries, and runs on a CPU where there is no GPU.
COPY . /tmp/relweave
RUN pip install --no-cache-dir '/tmp/relweave[gcp,s3]' 'apache-beam==2.77.0' && rm -r /tmp/relweave

ENV RELWEAVE_CACHE=/opt/relweave
RUN HF_HOME=/tmp/hub python -m pipelines.prefetch && rm -r /tmp/hub

# Dataflow mounts the GPU's driver here.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 PATH=/usr/local/nvidia/bin:$PATH
ENTRYPOINT ["/opt/apache/beam/boot"]
