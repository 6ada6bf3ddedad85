package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/rpc"
)

const (
	// A part of a submission is sent, and after a break sent again, as one call.
	partDocuments = 1024
	partBytes     = 1 << 20
	// reconnectPause is between the calls to a gateway that has gone away.
	reconnectPause = time.Second
)

// SubmitJob sends all of a job's documents, from the first, and closes it. It waits
// out any restart of the servers.
func (c *Client) SubmitJob(ctx context.Context, id string, documents iter.Seq[*medrelv1.Document]) (*medrelv1.Job, error) {
	part, bytes := &medrelv1.SubmitDocumentsRequest{Id: id}, 0
	for doc := range documents {
		size := proto.Size(doc)
		if len(part.GetInputs()) == partDocuments || bytes+size > partBytes {
			if _, err := c.submitPart(ctx, part); err != nil {
				return nil, err
			}
			part, bytes = &medrelv1.SubmitDocumentsRequest{Id: id, Position: part.GetPosition() + int64(len(part.GetInputs()))}, 0
		}
		part.Inputs, bytes = append(part.Inputs, &medrelv1.JobInput{Document: doc}), bytes+size
	}
	part.Last = true
	return c.submitPart(ctx, part)
}

func (c *Client) submitPart(ctx context.Context, part *medrelv1.SubmitDocumentsRequest) (job *medrelv1.Job, err error) {
	err = reconnecting(ctx, new(true), func() error {
		stream, err := c.Jobs.SubmitDocuments(ctx)
		if err != nil {
			return err
		}
		// When the server has ended the stream, only its reply says why.
		if err := stream.Send(part); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		reply, err := stream.CloseAndRecv()
		job = reply.GetJob()
		return err
	})
	return job, err
}

// WatchJob tells changed of each change in a job, and returns the job once it has
// ended. After a first answer, it waits out any restart of the servers.
func (c *Client) WatchJob(ctx context.Context, id string, changed func(*medrelv1.Job)) (job *medrelv1.Job, err error) {
	err = follow(ctx, false, func(ctx context.Context) (grpc.ServerStreamingClient[medrelv1.WatchJobResponse], error) {
		return c.Jobs.WatchJob(ctx, &medrelv1.WatchJobRequest{Id: id})
	}, func(change *medrelv1.WatchJobResponse) error {
		job = change.GetJob()
		changed(job)
		return nil
	})
	return job, err
}

// JobResults gives take each of a job's results once, in order, as they come. It
// waits out any restart of the servers.
func (c *Client) JobResults(ctx context.Context, id string, failuresOnly bool, take func(*medrelv1.ExportResultsResponse) error) error {
	var next int64
	return follow(ctx, true, func(ctx context.Context) (grpc.ServerStreamingClient[medrelv1.ExportResultsResponse], error) {
		return c.Jobs.ExportResults(ctx, &medrelv1.ExportResultsRequest{Id: id, Position: next, FailuresOnly: failuresOnly})
	}, func(result *medrelv1.ExportResultsResponse) error {
		next = result.GetPosition() + 1
		return take(result)
	})
}

// follow reads a stream to its end, and opens it again if it breaks after the server is known to be reached.
func follow[T any](ctx context.Context, reached bool, open func(context.Context) (grpc.ServerStreamingClient[T], error), take func(*T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return reconnecting(ctx, &reached, func() error {
		stream, err := open(ctx)
		for err == nil {
			var message *T
			if message, err = stream.Recv(); errors.Is(err, io.EOF) {
				return nil
			} else if err == nil {
				reached, err = true, take(message)
			}
		}
		return err
	})
}

// reconnecting calls again for as long as a server that was reached is unavailable.
func reconnecting(ctx context.Context, reached *bool, call func() error) error {
	for {
		if err := rpc.Patiently(ctx, call); status.Code(err) != codes.Unavailable || !*reached {
			return err
		}
		if err := rpc.Pause(ctx, reconnectPause); err != nil {
			return err
		}
	}
}
