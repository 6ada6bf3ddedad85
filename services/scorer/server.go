// Package scorer serves the measures that compare predictions with gold annotations.
package scorer

import (
	"context"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/scorer/cdr"
)

// Server is the ScorerService.
type Server struct {
	medrelv1.UnimplementedScorerServiceServer
}

// NewServer returns a Server, which holds no state.
func NewServer() *Server { return &Server{} }

// ScoreCdr applies the BioCreative V CDR measure.
func (*Server) ScoreCdr(_ context.Context, req *medrelv1.ScoreCdrRequest) (*medrelv1.ScoreCdrResponse, error) {
	return &medrelv1.ScoreCdrResponse{Score: cdr.Score(req.GetGold(), req.GetPredicted(), req.GetMeasure(), req.GetType())}, nil
}
