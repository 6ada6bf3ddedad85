package gateway

import (
	"context"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// ScoreCdr passes the call on to the scorer.
func (g *Gateway) ScoreCdr(ctx context.Context, req *medrelv1.ScoreCdrRequest) (*medrelv1.ScoreCdrResponse, error) {
	return g.scorer.ScoreCdr(ctx, req)
}

// ScoreTlink passes the call on to the scorer.
func (g *Gateway) ScoreTlink(ctx context.Context, req *medrelv1.ScoreTlinkRequest) (*medrelv1.ScoreTlinkResponse, error) {
	return g.scorer.ScoreTlink(ctx, req)
}

// ScoreLabels passes the call on to the scorer.
func (g *Gateway) ScoreLabels(ctx context.Context, req *medrelv1.ScoreLabelsRequest) (*medrelv1.ScoreLabelsResponse, error) {
	return g.scorer.ScoreLabels(ctx, req)
}

// CompareSystems passes the call on to the scorer.
func (g *Gateway) CompareSystems(ctx context.Context, req *medrelv1.CompareSystemsRequest) (*medrelv1.CompareSystemsResponse, error) {
	return g.scorer.CompareSystems(ctx, req)
}
