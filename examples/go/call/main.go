// Command call prints the relations in one text file.
//
//	go run ./examples/go/call 127.0.0.1:50051 FILE
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: call ADDRESS FILE")
	}
	conn, err := grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err == nil {
		err = run(context.Background(), medrelv1.NewExtractionServiceClient(conn), os.Args[2])
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, medrel medrelv1.ExtractionServiceClient, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	reply, err := medrel.Extract(ctx, &medrelv1.ExtractRequest{Document: &medrelv1.Document{Id: path, Text: string(text)}})
	if err != nil {
		return err
	}
	entities := reply.GetEntities()
	for _, r := range reply.GetRelations() {
		fmt.Println(reply.GetDocumentId(), entities[r.GetHead()].GetName(), r.GetType(), entities[r.GetTail()].GetName())
	}
	return nil
}
