// Package candidates serves CandidatesService.
package candidates

import (
	"context"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/cache"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/candidates/finder"
	"github.com/medrel/medrel/services/candidates/lexicon"
	"github.com/medrel/medrel/services/candidates/pairing"
)

// Server generates candidates by the task, lexicon and features of a bundle.
type Server struct {
	medrelv1.UnimplementedCandidatesServiceServer
	models    *cache.Cache[*model]
	knowledge knowledge.Source
	// cores and wholes are snapshots, as knowledge.Open reads them.
	cores, wholes *cache.Cache[*knowledge.Snapshot]
}

// NewServer returns a server for the bundles and the knowledge of two sources.
func NewServer(bundles bundle.Source, known knowledge.Source) *Server {
	snapshots := func(whole bool) *cache.Cache[*knowledge.Snapshot] {
		open := func(ctx context.Context, digest string) (*knowledge.Snapshot, error) {
			return known.Open(ctx, digest, whole)
		}
		// There is room for the current one, and for two that jobs have pinned.
		return cache.New(open, cache.Count[*knowledge.Snapshot](3))
	}
	return &Server{models: bundle.NewCache(bundles, load), knowledge: known, cores: snapshots(false), wholes: snapshots(true)}
}

// Warm loads a model, and the current knowledge if it has a use for that, so that no caller waits.
func (s *Server) Warm(ctx context.Context, digest string) error {
	m, err := s.models.Get(ctx, digest)
	if err != nil {
		return err
	}
	current, err := s.knowledge.Resolve(ctx, "")
	if err == nil {
		_, err = s.snapshotFor(ctx, m, current, true)
	}
	return err
}

// Generate gives each candidate the features that the bundle's manifest names.
func (s *Server) Generate(ctx context.Context, req *medrelv1.GenerateRequest) (*medrelv1.GenerateResponse, error) {
	m, err := s.models.Get(ctx, req.GetModelVersion())
	if err != nil {
		return nil, err
	}
	choice := req.GetKnowledge()
	snapshot, err := s.snapshotFor(ctx, m, choice.GetSnapshot(), req.GetLink())
	if err != nil {
		return nil, err
	}
	if doc := req.GetDocument(); req.GetLink() && m.finder != nil && len(doc.GetMentions()) == 0 {
		if doc.Mentions, err = m.finder.Find(doc.GetText()); err != nil {
			return nil, err
		}
	}
	response, err := pairing.Generate(m.task, m.lexicon.With(snapshot), req)
	if err != nil {
		return nil, err
	}
	m.clues.Weigh(req, response)
	view := snapshot.Without(slices.Concat(m.corpusArticles, choice.GetLeftOutArticles()), choice.GetKeepArticles())
	m.features.Apply(response.GetEntities(), response.GetCandidates(), view)
	if snapshot != nil {
		response.KnowledgeVersion = snapshot.Digest
	}
	return response, nil
}

// snapshotFor returns nil if there is no digest, or if the model has no use for knowledge.
func (s *Server) snapshotFor(ctx context.Context, m *model, digest string, link bool) (*knowledge.Snapshot, error) {
	if useful := m.features.Knowledge || link && m.lexicon.HasMeSH(); digest == "" || !useful {
		return nil, nil
	}
	if m.needsWhole {
		return s.wholes.Get(ctx, digest)
	}
	return s.cores.Get(ctx, digest)
}

// model is what this service needs of a bundle.
type model struct {
	task    *medrelv1.Task
	lexicon *lexicon.Lexicon
	// finder is nil for a model that tags.
	finder         *finder.Finder
	features       pairing.Selection
	clues          pairing.ClueWeights
	corpusArticles []uint32
	needsWhole     bool
}

func load(ctx context.Context, b *bundle.Bundle) (*model, error) {
	unusable := func(cause error) error {
		return fault.BadBundle.Errorf("bundle %s cannot be used: %v", b.Digest, cause)
	}
	// A model trained without concept ids has no lexicon, and links nothing.
	m := &model{task: b.Manifest.GetTask(), lexicon: lexicon.Learn(nil), corpusArticles: b.Manifest.GetCorpusArticles()}
	m.needsWhole = slices.ContainsFunc(b.Manifest.GetFeatures(), knowledge.NeedsWhole)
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
	if b.Manifest.GetCalibration().GetClues() {
		data, err := b.Read(ctx, bundle.CluesFile)
		if err != nil {
			return nil, err
		}
		if m.clues, err = pairing.ParseClueWeights(data); err != nil {
			return nil, unusable(err)
		}
	}
	if bundle.HasNames(b.Manifest) {
		data, err := b.Read(ctx, bundle.NamesFile)
		if err != nil {
			return nil, err
		}
		if m.finder, err = finder.Parse(data); err != nil {
			return nil, unusable(err)
		}
	}
	return m, nil
}
