// Package publish takes a trained model the rest of the way: it evaluates the
// exported bundle as it will be served, writes its card, registers it, and decides
// whether its name is to stand for it.
package publish

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"google.golang.org/grpc"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/registry"
	"github.com/medrel/medrel/trainer/recipe"
)

// Serve starts a gateway that runs one bundle, by its digest, until stop is called. known may be nil.
type Serve func(ctx context.Context, b *bundle.Bundle, known *knowledge.Snapshot) (conn grpc.ClientConnInterface, stop func(), err error)

// Publisher publishes the model of one recipe.
type Publisher struct {
	registry *registry.Registry
	serve    Serve
	recipe   *recipe.Recipe
	trial    trial
	folder   string
	// known is the recipe's knowledge, which is not read until a model is measured.
	known *knowledge.Snapshot
}

// New reads the data to evaluate on. Call it before training, so that a bad file costs no run.
func New(models *registry.Registry, serve Serve, r *recipe.Recipe, dataFolder string) (*Publisher, error) {
	trial, err := readTrial(r, dataFolder)
	if err != nil {
		return nil, err
	}
	return &Publisher{registry: models, serve: serve, recipe: r, trial: trial, folder: dataFolder}, nil
}

// Evaluate returns the bundle to publish, which is built with its scores and card,
// and what it scored. Every trained bundle is private: it holds words of its
// corpus, and medrel cannot tell whose they are.
func (p *Publisher) Evaluate(ctx context.Context, built *bundle.Bundle) (*bundle.Bundle, []*medrelv1.Measurement, error) {
	if err := built.Check(); err != nil {
		return nil, nil, err
	}
	measured, err := p.measure(ctx, built)
	if err != nil {
		return nil, nil, fmt.Errorf("evaluating the exported model on %s: %w", p.trial.key, err)
	}
	if !p.trial.unseen() {
		measured = nil
	}
	finished, err := withCard(ctx, built, p.trial, measured)
	return finished, measured, err
}

var errMoved = errors.New("the name moved during the comparison")

// Publish stores what Evaluate returned as a revision by the context's caller.
// along, unless it is nil, joins the transaction that names it, and may refuse it.
func (p *Publisher) Publish(
	ctx context.Context, b *bundle.Bundle, measured []*medrelv1.Measurement, along func(*sql.Tx, *medrelv1.Publication) error,
) (publication *medrelv1.Publication, err error) {
	defer func() {
		if err != nil {
			p.registry.Abandon(ctx, b.Digest)
		}
	}()
	if err := p.registry.Put(ctx, b); err != nil {
		return nil, err
	}
	for {
		if publication, err = p.register(ctx, b, measured, along); !errors.Is(err, errMoved) {
			return publication, err
		}
	}
}

func (p *Publisher) register(
	ctx context.Context, b *bundle.Bundle, measured []*medrelv1.Measurement, along func(*sql.Tx, *medrelv1.Publication) error,
) (*medrelv1.Publication, error) {
	var incumbent registry.Revision
	err := p.registry.Change(ctx, func(c registry.Change) (err error) {
		incumbent, err = c.Current(ctx, p.recipe.Name)
		return err
	})
	if err != nil {
		return nil, err
	}
	publication := &medrelv1.Publication{Measurements: measured}
	promote, err := p.decide(ctx, b, incumbent, publication)
	if err != nil {
		return nil, err
	}
	return publication, p.registry.Change(ctx, func(c registry.Change) error {
		if current, err := c.Current(ctx, p.recipe.Name); err != nil {
			return err
		} else if current.Digest != incumbent.Digest {
			return errMoved
		}
		added, err := c.Add(ctx, p.recipe.Name, b.Digest, promote)
		if publication.Model = added.Proto(); err != nil || along == nil {
			return err
		}
		return along(c.Tx, publication)
	})
}

// decide says whether to promote b, and fills in the publication's account of why.
func (p *Publisher) decide(ctx context.Context, b *bundle.Bundle, incumbent registry.Revision, publication *medrelv1.Publication) (bool, error) {
	author := caller.From(ctx)
	switch {
	case incumbent.Digest == b.Digest:
		publication.Reason = "it is the very model that the name stands for"
		return true, nil
	case p.recipe.Publish.Promote == recipe.Never:
		publication.Reason = "publish.promote is never"
		return false, nil
	case !incumbent.Current:
		publication.Reason = "the name had no model"
		return true, nil
	case incumbent.Author != author.Name && !author.Has(caller.Admin):
		publication.Reason = fmt.Sprintf("%s is someone else's, so only an admin may replace it", incumbent)
		return false, nil
	case p.recipe.Publish.Promote == recipe.Always:
		publication.Reason = "publish.promote is always"
		return true, nil
	}
	return p.compare(ctx, b, incumbent, publication)
}
