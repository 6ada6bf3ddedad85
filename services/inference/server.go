// Package inference is the gRPC service that runs models.
package inference

import (
	"context"
	"errors"
	"io"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/services/inference/family"
	"github.com/medrel/medrel/services/inference/onnx"
)

// Server implements InferenceService.
type Server struct {
	medrelv1.UnimplementedInferenceServiceServer
	models *bundle.Cache[family.Model]
}

// NewServer returns a server that loads each model when it is first asked for.
// It fails at once if the runtime or the device cannot be used.
func NewServer(bundles bundle.Source, options onnx.Options) (*Server, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	return &Server{models: bundle.NewCache(bundles, func(ctx context.Context, b *bundle.Bundle) (family.Model, error) {
		return family.Open(ctx, b, options)
	})}, nil
}

// Close frees the models. No call may be running.
func (s *Server) Close() {
	for _, model := range s.models.Drain() {
		model.Close()
	}
}

// Infer serves the steps of one document.
func (s *Server) Infer(stream medrelv1.InferenceService_InferServer) error {
	var reading family.Reading
	for {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		var response *medrelv1.InferResponse
		switch {
		case request.GetEncode() != nil && reading == nil:
			reading, response, err = s.encode(stream.Context(), request.GetEncode())
		case request.GetRelate() != nil && reading != nil:
			response, err = relate(stream.Context(), reading, request.GetRelate())
		default:
			err = fault.InvalidRequest.Errorf("a stream is one encode step, then relate")
		}
		if err != nil {
			return err
		}
		if err := stream.Send(response); err != nil {
			return err
		}
	}
}

func (s *Server) encode(ctx context.Context, step *medrelv1.EncodeStep) (family.Reading, *medrelv1.InferResponse, error) {
	model, err := s.models.Get(ctx, step.GetModelVersion())
	if err != nil {
		return nil, nil, err
	}
	reading, err := model.Read(ctx, step.GetPieces())
	if err != nil {
		return nil, nil, err
	}
	result := &medrelv1.EncodeResult{}
	if step.GetFindMentions() {
		if result.Mentions, err = reading.Mentions(); err != nil {
			return nil, nil, err
		}
	}
	return reading, &medrelv1.InferResponse{Result: &medrelv1.InferResponse_Encoded{Encoded: result}}, nil
}

func relate(ctx context.Context, reading family.Reading, step *medrelv1.RelateStep) (*medrelv1.InferResponse, error) {
	scores, err := reading.Relate(ctx, step)
	return &medrelv1.InferResponse{Result: &medrelv1.InferResponse_Related{Related: &medrelv1.RelateResult{Scores: scores}}}, err
}
