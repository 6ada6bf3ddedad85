// Package candidates serves CandidatesService.
package candidates

import (
	"context"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/candidates/lexicon"
	"github.com/medrel/medrel/services/candidates/pairing"
)

// Server generates candidates by the task, lexicon and features of a bundle.
type Server struct {
	medrelv1.UnimplementedCandidatesServiceServer
	models *bundle.Cache[*model]
}

// NewServer returns a server for the bundles of a source.
func NewServer(bundles bundle.Source) *Server {
	return &Server{models: bundle.NewCache(bundles, load)}
}

// Warm loads a model, so that no caller waits for that.
func (s *Server) Warm(ctx context.Context, digest string) error {
	_, err := s.models.Get(ctx, digest)
	return err
}

// Generate gives each candidate the features that the bundle's manifest names.
func (s *Server) Generate(ctx context.Context, req *medrelv1.GenerateRequest) (*medrelv1.GenerateResponse, error) {
	m, err := s.models.Get(ctx, req.GetModelVersion())
	if err != nil {
		return nil, err
	}
	response, err := pairing.Generate(m.task, m.lexicon, req)
	if err != nil {
		return nil, err
	}
	m.features.Apply(response.GetEntities(), response.GetCandidates(), knowledge.View{})
	return response, nil
}

// model is what this service needs of a bundle.
type model struct {
	task     *medrelv1.Task
	lexicon  *lexicon.Lexicon
	features pairing.Selection
}

func load(ctx context.Context, b *bundle.Bundle) (*model, error) {
	unusable := func(cause error) error {
		return fault.BadBundle.Errorf("bundle %s cannot be used: %v", b.Digest, cause)
	}
	// A model trained without concept ids has no lexicon, and links nothing.
	m := &model{task: b.Manifest.GetTask(), lexicon: lexicon.Learn(nil)}
	err := task.Check(m.task)
	if err != nil {
		return nil, unusable(err)
	}
	if m.features, err = pairing.Select(m.task, b.Manifest.GetFeatures()); err != nil {
		return nil, unusable(err)
	}
	if slices.Contains(b.Files(), bundle.LexiconFile) {
		data, err := b.Read(ctx, bundle.LexiconFile)
		if err != nil {
			return nil, err
		}
		if m.lexicon, err = lexicon.Parse(data); err != nil {
			return nil, unusable(err)
		}
	}
	return m, nil
}
