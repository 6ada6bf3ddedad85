"""Prints the relations in files, by way of a job: python job.py ADDRESS KEY FILE...

Run again with the same key, it goes on with the same job, which adds only the files that it lacks.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import grpc
from medrel.v1.extraction_pb2 import InputFile
from medrel.v1.jobs_pb2 import CreateJobRequest, ExportResultsRequest, JobInput, SubmitDocumentsRequest
from medrel.v1.jobs_pb2_grpc import JobServiceStub


def submissions(job_id: str, paths: list[str]) -> Iterator[SubmitDocumentsRequest]:
    for path in paths:
        file = InputFile(name=path, content=Path(path).read_bytes())
        yield SubmitDocumentsRequest(id=job_id, inputs=[JobInput(file=file)])
    yield SubmitDocumentsRequest(id=job_id, last=True)


address, key, *paths = sys.argv[1:]
with grpc.insecure_channel(address) as channel:
    jobs = JobServiceStub(channel)
    job = jobs.CreateJob(CreateJobRequest(request_id=key)).job
    jobs.SubmitDocuments(submissions(job.id, paths))
    for exported in jobs.ExportResults(ExportResultsRequest(id=job.id)):
        reply = exported.result
        if reply.HasField("failure"):
            print(reply.document_id, "failed:", reply.failure.message)
        for r in reply.relations:
            print(reply.document_id, reply.entities[r.head].name, r.type, reply.entities[r.tail].name)
