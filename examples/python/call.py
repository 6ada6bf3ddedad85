"""Prints the relations in one text file: python call.py ADDRESS FILE"""

import sys
from pathlib import Path

import grpc
from medrel.v1.document_pb2 import Document
from medrel.v1.extraction_pb2 import ExtractRequest
from medrel.v1.extraction_pb2_grpc import ExtractionServiceStub

address, path = sys.argv[1:]
with grpc.insecure_channel(address) as channel:
    document = Document(id=path, text=Path(path).read_text(encoding="utf-8"))
    reply = ExtractionServiceStub(channel).Extract(ExtractRequest(document=document))
    for r in reply.relations:
        print(reply.document_id, reply.entities[r.head].name, r.type, reply.entities[r.tail].name)
