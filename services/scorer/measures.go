package scorer

import (
	"context"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/scorer/compare"
	"github.com/medrel/medrel/services/scorer/labels"
	"github.com/medrel/medrel/services/scorer/tlink"
)

// ScoreTlink applies an i2b2 2012 measure of temporal links.
func (*Server) ScoreTlink(_ context.Context, req *medrelv1.ScoreTlinkRequest) (*medrelv1.ScoreTlinkResponse, error) {
	return tlink.Score(req.GetGold(), req.GetPredicted(), req.GetOptions())
}

// ScoreLabels scores each label and counts confusions.
func (*Server) ScoreLabels(_ context.Context, req *medrelv1.ScoreLabelsRequest) (*medrelv1.ScoreLabelsResponse, error) {
	return labels.Score(req.GetGold(), req.GetPredicted(), req.GetLabelled()), nil
}

// CompareSystems tests the difference between two systems' F1.
func (*Server) CompareSystems(ctx context.Context, req *medrelv1.CompareSystemsRequest) (*medrelv1.CompareSystemsResponse, error) {
	return compare.Systems(ctx, req)
}
