// Package registry keeps models: bundles in a blob store, by digest, and their
// names in a database. Several processes may share one registry.
package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/medrel/medrel/internal/blobs"
	"github.com/medrel/medrel/internal/database"
)

// Registry is an open registry. It is safe for concurrent use. Uploads and jobs
// share its database and its blob store.
type Registry struct {
	DB    *database.DB
	Blobs *blobs.Store
}

// Location says where medrel's state is.
type Location struct {
	// Home holds whichever of the other two is not set.
	Home string
	// Database is a postgres:// URL, or the path of an SQLite file.
	Database string
	// Blobs is an s3:// URL, or the path of a folder.
	Blobs string
}

// Open opens the registry that is all under home.
func Open(ctx context.Context, home string) (*Registry, error) { return Location{Home: home}.Open(ctx) }

// Open opens a registry, and creates it if there is none.
func (l Location) Open(ctx context.Context) (*Registry, error) {
	store, err := l.openBlobs(ctx)
	if err != nil {
		return nil, fmt.Errorf("opening the blob store (%s): %w", setting(l.Blobs, "MEDREL_BLOBS"), err)
	}
	db, err := l.openDatabase(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database (%s): %w", setting(l.Database, "MEDREL_DATABASE"), err), store.Close())
	}
	return &Registry{DB: db, Blobs: store}, nil
}

func setting(value, variable string) string {
	if value == "" {
		return "MEDREL_HOME"
	}
	return variable
}

func (l Location) openDatabase(ctx context.Context) (*database.DB, error) {
	if strings.HasPrefix(l.Database, "postgres://") || strings.HasPrefix(l.Database, "postgresql://") {
		return database.OpenPostgres(ctx, l.Database)
	}
	path, err := l.path(l.Database, "medrel.db", "a postgres:// URL or the path of an SQLite file")
	if err != nil {
		return nil, err
	}
	return database.OpenSQLite(ctx, path)
}

func (l Location) openBlobs(ctx context.Context) (*blobs.Store, error) {
	if strings.HasPrefix(l.Blobs, "s3://") {
		return blobs.OpenS3(ctx, l.Blobs)
	}
	path, err := l.path(l.Blobs, "blobs", "an s3:// URL or the path of a folder")
	if err != nil {
		return nil, err
	}
	return blobs.OpenFolder(path)
}

// path returns a setting's path or, if it is not set, that of name in the home.
func (l Location) path(setting, name, forms string) (string, error) {
	switch {
	case strings.ContainsAny(setting, ":="): // A mistyped URL may hold a password, and must not become a file.
		return "", errors.New("give " + forms)
	case setting != "":
		return setting, nil
	case l.Home == "":
		return "", errors.New("no folder is set for medrel's state: set --home")
	}
	// The home may be a folder that others can read, so the state has one of its own.
	state := filepath.Join(l.Home, "state")
	return filepath.Join(state, name), os.MkdirAll(state, 0o700)
}

// Close ends the use of the registry, and of the bundles opened from it.
func (r *Registry) Close() error { return errors.Join(r.DB.Close(), r.Blobs.Close()) }
