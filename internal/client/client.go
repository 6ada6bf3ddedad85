// Package client does what the command line asks of a gateway, over gRPC, whether
// that gateway is in this process or in another.
package client

import (
	"context"
	"fmt"
	"iter"
	"runtime"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/ordered"
	"github.com/medrel/medrel/internal/rpc"
)

// Client calls one gateway.
type Client struct {
	Models    medrelv1.ModelServiceClient
	Assets    medrelv1.AssetServiceClient
	Knowledge medrelv1.KnowledgeServiceClient
	Training  medrelv1.TrainingServiceClient
	Jobs      medrelv1.JobServiceClient

	extraction medrelv1.ExtractionServiceClient
	scorer     medrelv1.ScorerServiceClient
}

// patient waits out a server that is busy, or that holds its caller to a rate.
type patient struct{ grpc.ClientConnInterface }

func (p patient) Invoke(ctx context.Context, method string, req, reply any, options ...grpc.CallOption) error {
	return rpc.Patiently(ctx, func() error { return p.ClientConnInterface.Invoke(ctx, method, req, reply, options...) })
}

// New returns a client on a connection, which stays the caller's to close.
func New(conn grpc.ClientConnInterface) *Client {
	conn = patient{conn}
	return &Client{
		Models:     medrelv1.NewModelServiceClient(conn),
		Assets:     medrelv1.NewAssetServiceClient(conn),
		Knowledge:  medrelv1.NewKnowledgeServiceClient(conn),
		Training:   medrelv1.NewTrainingServiceClient(conn),
		Jobs:       medrelv1.NewJobServiceClient(conn),
		extraction: medrelv1.NewExtractionServiceClient(conn),
		scorer:     medrelv1.NewScorerServiceClient(conn),
	}
}

// Model returns the version that a name or digest stands for now.
func (c *Client) Model(ctx context.Context, name string) (*medrelv1.Model, error) {
	reply, err := c.Models.GetModel(ctx, &medrelv1.GetModelRequest{Model: name})
	return reply.GetModel(), err
}

// Documents yields each document or, in its place, why it could not be read.
type Documents = iter.Seq2[*medrelv1.Document, error]

// Result is what became of one document.
type Result struct {
	Document *medrelv1.Document
	Response *medrelv1.ExtractResponse
	// Failure says why this document alone has no response. Document may then be nil.
	Failure error
}

// Extract yields a Result for each document, in order, with the settings of
// request. An error is one that the documents after it would meet too, and is the last thing yielded.
func (c *Client) Extract(ctx context.Context, documents Documents, request *medrelv1.ExtractRequest) iter.Seq2[Result, error] {
	read := func(yield func(Result, error) bool) {
		for doc, err := range documents {
			if !yield(Result{Document: doc, Failure: err}, nil) {
				return
			}
		}
	}
	extract := func(ctx context.Context, result Result) (_ Result, err error) {
		if result.Failure != nil {
			return result, nil //nolint:nilerr // the failure is that of this document alone
		}
		own := proto.CloneOf(request)
		own.Document = result.Document
		result.Response, err = c.extraction.Extract(ctx, own)
		if code := status.Code(err); code == codes.InvalidArgument || code == codes.ResourceExhausted || code == codes.Internal {
			result.Failure, err = fmt.Errorf("document %.200s: %w", result.Document.GetId(), err), nil
		}
		return result, err
	}
	return func(yield func(Result, error) bool) {
		// More documents than cores are in flight, so that a long one leaves no core idle.
		for result, err := range ordered.Map(ctx, read, 4*runtime.GOMAXPROCS(0), extract) {
			if !yield(result, err) || err != nil {
				return
			}
		}
	}
}
