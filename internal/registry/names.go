package registry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
)

// A name is too short to be a digest, and fits in a path or a metric's label.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

// CheckName says why a model cannot have this name, if it cannot.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fault.InvalidRequest.Errorf(
			"a model cannot be named %.80q: use up to 63 ASCII letters, digits, '.', '_' and '-', and begin with a letter or digit", name)
	}
	return nil
}

const selectCurrent = `SELECT digest FROM models JOIN model_versions USING (name, version) WHERE name = $1`

// Name points name at a stored bundle. Unless it did already, that is the name's
// next version; the earlier ones stay in its history.
func (r *Registry) Name(ctx context.Context, name, digest string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if _, err := r.Open(ctx, digest); err != nil {
		return err
	}
	if err := r.addVersion(ctx, name, digest); err != nil {
		return fmt.Errorf("naming model %q: %w", name, err)
	}
	return nil
}

// Publish stores a bundle and then points name at it.
func (r *Registry) Publish(ctx context.Context, name string, b *bundle.Bundle) error {
	if err := r.Put(ctx, b); err != nil {
		return err
	}
	return r.Name(ctx, name, b.Digest)
}

func (r *Registry) addVersion(ctx context.Context, name, digest string) error {
	tx, err := r.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()

	var current string
	if err := tx.QueryRowContext(ctx, selectCurrent, name).Scan(&current); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if current == digest {
		return nil
	}
	var version int
	if err := tx.QueryRowContext(ctx, `
		INSERT INTO model_versions (name, version, digest)
		SELECT $1, COALESCE(MAX(version), 0) + 1, $2 FROM model_versions WHERE name = $1
		RETURNING version`, name, digest).Scan(&version); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `
		INSERT INTO models (name, version) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET version = excluded.version`, name, version); err != nil {
		return err
	}
	return tx.Commit()
}

// Resolve returns the digest that a name points at now, or the digest itself if
// that bundle is stored. Nothing is cached, so it sees other processes' changes.
func (r *Registry) Resolve(ctx context.Context, nameOrDigest string) (string, error) {
	if bundle.IsDigest(nameOrDigest) {
		if err := r.checkStored(ctx, nameOrDigest); err != nil {
			return "", err
		}
		return nameOrDigest, nil
	}
	var digest string
	err := r.db.QueryRowContext(ctx, selectCurrent, nameOrDigest).Scan(&digest)
	if errors.Is(err, sql.ErrNoRows) {
		return "", r.unknown(ctx, nameOrDigest)
	}
	if err != nil {
		return "", fmt.Errorf("looking up a model: %w", err)
	}
	return digest, nil
}

func (r *Registry) unknown(ctx context.Context, model string) error {
	const listed = 20
	names, err := r.names(ctx, listed+1)
	if err != nil {
		return fmt.Errorf("listing the models: %w", err)
	}
	if len(names) > listed {
		names[listed] = "and more"
	}
	known := "there are none yet"
	if len(names) > 0 {
		known = "known: " + strings.Join(names, ", ")
	}
	return fault.UnknownModel.Errorf("unknown model %.64q (%s): run `medrel setup` for the shipped models, or `medrel train` for your own",
		model, known)
}

func (r *Registry) names(ctx context.Context, limit int) ([]string, error) {
	rows, err := r.db.QueryContext(ctx, `SELECT name FROM models ORDER BY name LIMIT $1`, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var names []string
	for rows.Next() {
		var name string
		if err := rows.Scan(&name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, rows.Err()
}
