package registry

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/fault"
)

const topic = "models"

// Change is a transaction on the registry. No two overlap.
type Change struct {
	// Tx lets the caller commit rows of its own with the change.
	Tx       *sql.Tx
	registry *Registry
}

// Change commits all that work does, or none of it.
func (r *Registry) Change(ctx context.Context, work func(Change) error) error {
	return r.DB.Transact(ctx, topic, func(tx *sql.Tx) error { return work(Change{tx, r}) })
}

// Current returns the revision that a name stands for, which is zero if there is none.
func (c Change) Current(ctx context.Context, name string) (Revision, error) {
	current, err := lookUp(ctx, c.Tx, name, 0)
	if errors.Is(err, sql.ErrNoRows) {
		return Revision{}, nil
	}
	return current, err
}

// Add makes a stored bundle the next revision of a name, by the context's caller,
// unless it is one already. With promote, the name then stands for it.
func (c Change) Add(ctx context.Context, name, digest string, promote bool) (Revision, error) {
	if err := CheckName(name); err != nil {
		return Revision{}, err
	}
	// A Discard may have run during the Put, but none can now.
	if err := c.registry.checkWhole(ctx, digest); err != nil {
		return Revision{}, err
	}
	var number int
	err := c.Tx.QueryRowContext(ctx, `SELECT version FROM model_versions WHERE name = $1 AND digest = $2`, name, digest).Scan(&number)
	if errors.Is(err, sql.ErrNoRows) {
		err = c.Tx.QueryRowContext(ctx, `
			INSERT INTO model_versions (name, version, digest, author, created_at)
			VALUES ($1, (SELECT COALESCE(MAX(version), 0) + 1 FROM model_versions WHERE name = $1), $2, $3, $4)
			RETURNING version`, name, digest, caller.From(ctx).Name, time.Now().UTC().Truncate(time.Second)).Scan(&number)
	}
	if err == nil && promote {
		err = c.promote(ctx, name, number)
	}
	if err != nil {
		return Revision{}, err
	}
	return lookUp(ctx, c.Tx, name, number)
}

func (c Change) promote(ctx context.Context, name string, number int) error {
	if _, err := c.Tx.ExecContext(ctx, `
		INSERT INTO model_rollbacks (name, depth, version)
		SELECT name, (SELECT COUNT(*) FROM model_rollbacks WHERE name = $1), version FROM models WHERE name = $1 AND version <> $2`,
		name, number); err != nil {
		return err
	}
	return c.point(ctx, name, number)
}

func (c Change) point(ctx context.Context, name string, number int) error {
	_, err := c.Tx.ExecContext(ctx, `
		INSERT INTO models (name, version) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET version = excluded.version`, name, number)
	return err
}

// Add is Change.Add in a transaction of its own.
func (r *Registry) Add(ctx context.Context, name, digest string, promote bool) (added Revision, err error) {
	err = r.Change(ctx, func(c Change) error {
		added, err = c.Add(ctx, name, digest, promote)
		return err
	})
	return added, err
}

// Publish stores a bundle and makes name stand for it.
func (r *Registry) Publish(ctx context.Context, name string, b *bundle.Bundle) error {
	if err := r.Put(ctx, b); err != nil {
		return err
	}
	_, err := r.Add(ctx, name, b.Digest, true)
	return err
}

// RollBack undoes a name's last promotion that is not undone yet. It first lets
// check refuse the revision that would come back.
func (r *Registry) RollBack(ctx context.Context, name string, check func(Revision) error) (earlier Revision, err error) {
	if err := CheckName(name); err != nil {
		return Revision{}, err
	}
	if _, err := r.Find(ctx, name); err != nil {
		return Revision{}, err
	}
	// check may load a model, which is too slow to do in a transaction.
	var depth, number int
	err = r.DB.Reader.QueryRowContext(ctx, `SELECT depth, version FROM model_rollbacks WHERE name = $1 ORDER BY depth DESC LIMIT 1`, name).Scan(&depth, &number)
	if errors.Is(err, sql.ErrNoRows) {
		return Revision{}, fault.Conflict.Errorf("model %q has no earlier promotion to go back to: see `medrel model list %s`, and promote a revision", name, name)
	}
	if err != nil {
		return Revision{}, err
	}
	if earlier, err = lookUp(ctx, r.DB.Reader, name, number); err != nil {
		return Revision{}, err
	}
	if err := check(earlier); err != nil {
		return Revision{}, err
	}
	earlier.Current = true
	return earlier, r.Change(ctx, func(c Change) error {
		err := c.Tx.QueryRowContext(ctx, `
			DELETE FROM model_rollbacks WHERE name = $1 AND version = $2 AND depth = $3
			AND depth = (SELECT MAX(depth) FROM model_rollbacks WHERE name = $1) RETURNING depth`, name, number, depth).Scan(&depth)
		if errors.Is(err, sql.ErrNoRows) {
			return fault.Conflict.Errorf("someone else changed model %q meanwhile: see `medrel model list %s`", name, name)
		}
		if err != nil {
			return err
		}
		return c.point(ctx, name, number)
	})
}

// Discard deletes a bundle, unless it is a revision of some name.
func (r *Registry) Discard(ctx context.Context, digest string) error {
	return r.Change(ctx, func(c Change) error {
		var named bool
		if err := c.Tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM model_versions WHERE digest = $1)`, digest).Scan(&named); err != nil || named {
			return err
		}
		// The manifest goes first, so that a bundle that has one is whole.
		if err := r.Blobs.Delete(ctx, key(digest, bundle.ManifestFile)); err != nil {
			return err
		}
		return r.Blobs.Delete(ctx, key(digest, ""))
	})
}

// Abandon is Discard after a failure, which may be the end of ctx. It reports
// nothing: a bundle that stays has no name, and only takes up room.
func (r *Registry) Abandon(ctx context.Context, digest string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	_ = r.Discard(ctx, digest)
}
