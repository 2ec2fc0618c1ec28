"""The command `relweave-worker`, which a Flink TaskManager starts to run the job's Python.

It stands in for the boot program of Beam's images, which is not on PyPI, and installs nothing.
"""

import argparse
import os

import grpc
from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
from apache_beam.runners.worker import sdk_worker_main
from google.protobuf.json_format import MessageToJson


def main() -> None:
    parser = argparse.ArgumentParser("relweave-worker", description=__doc__)
    parser.add_argument("--id", required=True)
    parser.add_argument("--provision_endpoint", required=True)
    given = parser.parse_known_args()[0]
    with grpc.insecure_channel(given.provision_endpoint) as channel:
        provision = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel).GetProvisionInfo(
            beam_provision_api_pb2.GetProvisionInfoRequest(), metadata=[("worker_id", given.id)]
        )
    os.environ.update(
        WORKER_ID=given.id,
        PIPELINE_OPTIONS=MessageToJson(provision.info.pipeline_options),
        RUNNER_CAPABILITIES=" ".join(provision.info.runner_capabilities),
        CONTROL_API_SERVICE_DESCRIPTOR=str(provision.info.control_endpoint),
        LOGGING_API_SERVICE_DESCRIPTOR=str(provision.info.logging_endpoint),
    )
    sdk_worker_main.main([])
