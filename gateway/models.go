package gateway

import (
	"context"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// GetModel returns the version that a name stands for now.
func (g *Gateway) GetModel(ctx context.Context, req *medrelv1.GetModelRequest) (*medrelv1.GetModelResponse, error) {
	model, err := g.model(ctx, req.GetModel())
	return &medrelv1.GetModelResponse{Model: model}, err
}
