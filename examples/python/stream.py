"""Prints the relations in files of any format, over one stream: python stream.py ADDRESS FILE..."""

import sys
from pathlib import Path

import grpc
from medrel.v1.extraction_pb2 import ExtractRequest, InputFile
from medrel.v1.extraction_pb2_grpc import ExtractionServiceStub

address, *paths = sys.argv[1:]
with grpc.insecure_channel(address) as channel:
    requests = (ExtractRequest(file=InputFile(name=path, content=Path(path).read_bytes())) for path in paths)
    for reply in ExtractionServiceStub(channel).ExtractStream(requests):
        if reply.HasField("failure"):
            print(reply.document_id, "failed:", reply.failure.message)
        for r in reply.relations:
            print(reply.document_id, reply.entities[r.head].name, r.type, reply.entities[r.tail].name)
