// Command stream prints the relations in files of any format, over one stream.
//
//	go run ./examples/go/stream 127.0.0.1:50051 FILE...
package main

import (
	"cmp"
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
	if len(os.Args) < 3 {
		log.Fatal("usage: stream ADDRESS FILE...")
	}
	conn, err := grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err == nil {
		err = run(context.Background(), medrelv1.NewExtractionServiceClient(conn), os.Args[2:])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, medrel medrelv1.ExtractionServiceClient, paths []string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stream, err := medrel.ExtractStream(ctx)
	if err != nil {
		return err
	}
	// The server holds back a sender that does not read, so the two go on at once.
	go func() {
		defer stream.CloseSend() //nolint:errcheck // it cannot fail
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				cancel(err)
				return
			}
			if stream.Send(&medrelv1.ExtractRequest{File: &medrelv1.InputFile{Name: path, Content: content}}) != nil {
				return // Recv says why.
			}
		}
	}()
	for {
		reply, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return context.Cause(ctx)
		} else if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if failure := reply.GetFailure(); failure != nil {
			fmt.Println(reply.GetDocumentId(), "failed:", failure.GetMessage())
		}
		entities := reply.GetEntities()
		for _, r := range reply.GetRelations() {
			fmt.Println(reply.GetDocumentId(), entities[r.GetHead()].GetName(), r.GetType(), entities[r.GetTail()].GetName())
		}
	}
}
