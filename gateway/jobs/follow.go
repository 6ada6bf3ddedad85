package jobs

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
)

// WatchJob follows a job in the database, whichever replicas work it.
func (s *Server) WatchJob(req *medrelv1.WatchJobRequest, stream medrelv1.JobService_WatchJobServer) error {
	ctx := stream.Context()
	var sent *medrelv1.Job
	for began := time.Now(); ; {
		j, err := readOwn(ctx, s.db.Reader, req.GetId())
		if err != nil {
			return err
		}
		if !proto.Equal(sent, j.Job) {
			sent = j.Job
			if err := stream.Send(&medrelv1.WatchJobResponse{Job: sent}); err != nil || j.ended() {
				return err
			}
		}
		if err := s.wait(ctx, began); err != nil {
			return err
		}
	}
}

// ExportResults holds one batch, and no connection to the database, while it waits for its reader.
func (s *Server) ExportResults(req *medrelv1.ExportResultsRequest, stream medrelv1.JobService_ExportResultsServer) error {
	ctx := stream.Context()
	rpc.Note(ctx, "job", req.GetId())
	for position, began := req.GetPosition(), time.Now(); ; {
		j, err := readOwn(ctx, s.db.Reader, req.GetId())
		if err != nil || j.ended() && position >= j.GetSubmitted() {
			return err
		}
		results, err := s.resultsFrom(ctx, j, position)
		if err == nil && len(results) == 0 {
			err = s.wait(ctx, began)
		}
		if err != nil {
			return err
		}
		for _, result := range results {
			if !req.GetFailuresOnly() || failed(result) {
				if err := stream.Send(&medrelv1.ExportResultsResponse{Position: position, Result: result}); err != nil {
					return err
				}
			}
			position++
		}
	}
}

// resultsFrom stops at the end of a batch, or at the first document that has no result yet.
func (s *Server) resultsFrom(ctx context.Context, j *job, position int64) (results []*medrelv1.ExtractResponse, err error) {
	if position >= j.GetSubmitted() {
		return nil, nil
	}
	b, err := j.batchAt(ctx, s.db.Reader, position)
	if err != nil {
		return nil, err
	}
	if j.GetState() == cancelled {
		b.abandon()
	}
	for _, e := range b.entries[position-b.start:] {
		if b.pending(e) {
			break
		}
		results = append(results, e.GetResult())
	}
	return results, nil
}

// wait is brief while a call is young, so that a small job's reader is not kept.
func (s *Server) wait(ctx context.Context, began time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.stopping:
		return fault.Unavailable.Retry(time.Second, "this gateway is stopping: call again, and another will answer")
	case <-time.After(min(pollInterval, time.Millisecond+time.Since(began)/8)):
		return nil
	}
}
