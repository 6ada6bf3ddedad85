// Command job prints the relations in files, by way of a job. Run again with the same
// key, it goes on with the same job.
//
//	go run ./examples/go/job 127.0.0.1:50051 KEY FILE...
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: job ADDRESS KEY FILE...")
	}
	conn, err := grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err == nil {
		err = run(context.Background(), medrelv1.NewJobServiceClient(conn), os.Args[2], os.Args[3:])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, jobs medrelv1.JobServiceClient, key string, paths []string) error {
	created, err := jobs.CreateJob(ctx, &medrelv1.CreateJobRequest{RequestId: key})
	if err != nil {
		return err
	}
	id := created.GetJob().GetId()
	if err := submit(ctx, jobs, id, paths); err != nil {
		return err
	}
	results, err := jobs.ExportResults(ctx, &medrelv1.ExportResultsRequest{Id: id})
	if err != nil {
		return err
	}
	for {
		next, err := results.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply := next.GetResult()
		if failure := reply.GetFailure(); failure != nil {
			fmt.Println(reply.GetDocumentId(), "failed:", failure.GetMessage())
		}
		entities := reply.GetEntities()
		for _, r := range reply.GetRelations() {
			fmt.Println(reply.GetDocumentId(), entities[r.GetHead()].GetName(), r.GetType(), entities[r.GetTail()].GetName())
		}
	}
}

// submit sends every file. The job adds only those that it lacks.
func submit(ctx context.Context, jobs medrelv1.JobServiceClient, id string, paths []string) error {
	stream, err := jobs.SubmitDocuments(ctx)
	if err != nil {
		return err
	}
	for i, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		inputs := []*medrelv1.JobInput{{File: &medrelv1.InputFile{Name: path, Content: content}}}
		if stream.Send(&medrelv1.SubmitDocumentsRequest{Id: id, Inputs: inputs, Last: i == len(paths)-1}) != nil {
			break // CloseAndRecv says why.
		}
	}
	_, err = stream.CloseAndRecv()
	return err
}
