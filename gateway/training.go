package gateway

import (
	"context"
	"errors"
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/rpc"
)

// trainingServer passes the calls of TrainingService on to the trainer.
type trainingServer struct {
	medrelv1.UnimplementedTrainingServiceServer
	trainer medrelv1.TrainingServiceClient
}

func (s trainingServer) CreateTrainingJob(ctx context.Context, req *medrelv1.CreateTrainingJobRequest) (*medrelv1.CreateTrainingJobResponse, error) {
	reply, err := s.trainer.CreateTrainingJob(ctx, req)
	rpc.Note(ctx, "asset", req.GetCorpus())
	rpc.Note(ctx, "job", reply.GetJob().GetId())
	return reply, err
}

func (s trainingServer) GetTrainingJob(ctx context.Context, req *medrelv1.GetTrainingJobRequest) (*medrelv1.GetTrainingJobResponse, error) {
	return s.trainer.GetTrainingJob(ctx, req)
}

func (s trainingServer) ListTrainingJobs(ctx context.Context, req *medrelv1.ListTrainingJobsRequest) (*medrelv1.ListTrainingJobsResponse, error) {
	return s.trainer.ListTrainingJobs(ctx, req)
}

func (s trainingServer) CancelTrainingJob(ctx context.Context, req *medrelv1.CancelTrainingJobRequest) (*medrelv1.CancelTrainingJobResponse, error) {
	rpc.Note(ctx, "job", req.GetId())
	return s.trainer.CancelTrainingJob(ctx, req)
}

func (s trainingServer) WatchTrainingJob(req *medrelv1.WatchTrainingJobRequest, stream medrelv1.TrainingService_WatchTrainingJobServer) error {
	changes, err := s.trainer.WatchTrainingJob(stream.Context(), req)
	if err != nil {
		return err
	}
	for {
		change, err := changes.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := stream.Send(change); err != nil {
			return err
		}
	}
}
