package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/trainer"
	"github.com/medrel/medrel/trainer/recipe"
)

// trial is the data that a model is evaluated on.
type trial struct {
	// key is the recipe's key for it.
	key       string
	documents []*medrelv1.Document
}

// unseen is false for training data, which shows only that a model runs.
func (t trial) unseen() bool { return t.key != trainer.TrainKey }

func readTrial(r *recipe.Recipe, folder string) (t trial, err error) {
	if t.key, t.documents, err = trainer.LeastSeen(r, folder); err != nil {
		return t, err
	}
	first := slices.IndexFunc(t.documents, func(d *medrelv1.Document) bool { return len(d.GetRelations())+len(d.GetLinks()) > 0 })
	if first < 0 {
		return t, errors.New(t.key + " has no relations to evaluate on: give annotated files")
	}
	if !t.unseen() {
		const enough = 10
		t.documents = slices.Clone(t.documents[first:min(first+enough, len(t.documents))])
	}
	return t, nil
}

// The prefixes of measurements' names.
var sources = []struct {
	prefix, words string
	entities      medrelv1.EntitySource
}{
	{"given/", "with gold entities", medrelv1.EntitySource_ENTITY_SOURCE_GIVEN},
	{"find/", "from raw text", medrelv1.EntitySource_ENTITY_SOURCE_FIND},
}

// measure runs a bundle over the trial by the same path as a caller's documents, with the recipe's knowledge.
func (p *Publisher) measure(ctx context.Context, b *bundle.Bundle) (measured []*medrelv1.Measurement, err error) {
	if p.known == nil {
		if p.known, err = trainer.Knowledge(ctx, p.recipe.Knowledge, p.folder); err != nil {
			return nil, err
		}
	}
	conn, stop, err := p.serve(ctx, b, p.known)
	if err != nil {
		return nil, err
	}
	defer stop()
	// The gateway is this process's own, and the author may have no right to extract.
	ctx = caller.With(ctx, caller.Local())
	model := &medrelv1.Model{Name: p.recipe.Name, Version: b.Digest, Manifest: b.Manifest}
	choice := &medrelv1.KnowledgeChoice{KeepArticles: p.recipe.Knowledge.KeepArticles}
	for _, source := range sources {
		if source.entities == medrelv1.EntitySource_ENTITY_SOURCE_FIND && !client.FindsMentions(b.Manifest) {
			continue
		}
		evaluation, err := client.New(conn).Evaluate(ctx, model, p.trial.documents, source.entities, choice)
		if err != nil {
			return nil, err
		}
		for _, row := range evaluation.Scores {
			measured = append(measured, &medrelv1.Measurement{Name: source.prefix + row.Name, Score: row.Score})
		}
	}
	return measured, nil
}

// headline is the F1 of the first measurement with a prefix, which counts all
// relations. It is 0 for a model that cannot be run that way.
func headline(measured []*medrelv1.Measurement, prefix string) float64 {
	for _, m := range measured {
		if strings.HasPrefix(m.GetName(), prefix) {
			return m.GetScore().GetF1()
		}
	}
	return 0
}

// compare reports whether b is better than the incumbent with gold entities or from
// raw text, and worse with neither. An incumbent that cannot be measured stays.
func (p *Publisher) compare(ctx context.Context, b *bundle.Bundle, incumbent registry.Revision, publication *medrelv1.Publication) (bool, error) {
	old, err := p.registry.Open(ctx, incumbent.Digest)
	if err == nil && !sameRelations(old.Manifest.GetTask(), b.Manifest.GetTask()) {
		publication.Reason = fmt.Sprintf("%s extracts other relations, so the two cannot be compared", incumbent)
		return false, nil
	}
	if err == nil {
		publication.IncumbentMeasurements, err = p.measure(ctx, old)
	}
	if _, refused := status.FromError(err); err != nil && refused && ctx.Err() == nil {
		publication.Reason = fmt.Sprintf("%s cannot be evaluated on the held-out data: %s", incumbent, fault.Message(err))
		return false, nil
	}
	if err != nil {
		return false, err
	}
	var better, worse bool
	var figures []string
	for _, source := range sources {
		now, before := headline(publication.GetMeasurements(), source.prefix), headline(publication.GetIncumbentMeasurements(), source.prefix)
		better, worse = better || now > before, worse || now < before
		if max(now, before) > 0 || len(figures) == 0 {
			figures = append(figures, fmt.Sprintf("%.4f against %.4f %s", now, before, source.words))
		}
	}
	promote, verdict := better && !worse, "does not beat"
	if promote {
		verdict = "beats"
	}
	publication.Reason = fmt.Sprintf("it %s %s on the held-out data: F1 %s", verdict, incumbent, strings.Join(figures, ", and "))
	return promote, nil
}

func sameRelations(a, b *medrelv1.Task) bool {
	missing := func(from, in *medrelv1.Task) bool {
		return slices.ContainsFunc(from.GetRelations(), func(r *medrelv1.RelationType) bool {
			return !slices.ContainsFunc(in.GetRelations(), func(other *medrelv1.RelationType) bool { return proto.Equal(r, other) })
		})
	}
	sameMeasure := a.GetRelatesMentions() == b.GetRelatesMentions() && a.GetTemporal() == b.GetTemporal() && task.GivenPairs(a) == task.GivenPairs(b)
	return sameMeasure && !missing(a, b) && !missing(b, a)
}
