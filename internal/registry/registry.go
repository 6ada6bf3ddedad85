// Package registry keeps models: bundles in a blob store, by digest, and their
// names in a database. Several processes may share one registry.
package registry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

// Registry is an open registry. It is safe for concurrent use.
type Registry struct {
	blobs *blob.Bucket
	db    *sql.DB
}

// Open opens the registry under home, and creates it if there is none.
func Open(ctx context.Context, home string) (*Registry, error) {
	if home == "" {
		return nil, errors.New("no folder is set for medrel's state: set --home (MEDREL_HOME)")
	}
	registry, err := open(ctx, home)
	if err != nil {
		return nil, fmt.Errorf("opening the models in %s (MEDREL_HOME): %w", home, err)
	}
	return registry, nil
}

func open(ctx context.Context, home string) (*Registry, error) {
	// home may be a folder that others can read, so the state has one of its own.
	const private = 0o700
	state, err := filepath.Abs(filepath.Join(home, "state"))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(state, private); err != nil {
		return nil, err
	}
	// Partial files stay beside their blobs: the temporary folder is public, and
	// a rename out of it is not atomic.
	blobs, err := fileblob.OpenBucket(filepath.Join(state, "blobs"), &fileblob.Options{
		CreateDir: true, DirFileMode: private, NoTempDir: true, Metadata: fileblob.MetadataDontWrite,
	})
	if err != nil {
		return nil, err
	}
	db, err := openDatabase(ctx, filepath.Join(state, "medrel.db"))
	if err != nil {
		return nil, errors.Join(err, blobs.Close())
	}
	return &Registry{blobs: blobs, db: db}, nil
}

// Close ends the use of the registry, and of the bundles opened from it.
func (r *Registry) Close() error { return errors.Join(r.db.Close(), r.blobs.Close()) }
