package gateway

import (
	"context"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// ScoreCdr passes the call on to the scorer.
func (g *Gateway) ScoreCdr(ctx context.Context, req *medrelv1.ScoreCdrRequest) (*medrelv1.ScoreCdrResponse, error) {
	return g.scorer.ScoreCdr(ctx, req)
}
