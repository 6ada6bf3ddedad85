package database

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

// A migration runs on both databases. It only adds, so that the release before it
// still runs. One that must do more also raises schema_floor to its own number.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrateAlone migrates PostgreSQL, while other processes that would do so wait.
func (db *DB) migrateAlone(ctx context.Context) error {
	return db.Transact(ctx, "schema", func(*sql.Tx) error { return db.migrate(ctx) })
}

func (db *DB) migrate(ctx context.Context) error {
	scripts, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	dialect := goose.DialectSQLite3
	if db.postgres {
		dialect = goose.DialectPostgres
	}
	provider, err := goose.NewProvider(dialect, db.DB, scripts, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	switch {
	case err != nil:
		return err
	case current > known:
		return db.checkFloor(ctx, known)
	}
	// River's tables come first, so that a schema of the last version is whole.
	queue, err := rivermigrate.New(db.driver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrating the job queue: %w", err)
	}
	if current < known {
		_, err = provider.Up(ctx)
	}
	return err
}

func (db *DB) checkFloor(ctx context.Context, known int64) error {
	var floor int64
	if err := db.QueryRowContext(ctx, `SELECT version FROM schema_floor`).Scan(&floor); err != nil {
		return err
	}
	if floor > known {
		return fmt.Errorf("the database needs a medrel that knows its version %d, and this one knows up to %d: upgrade medrel", floor, known)
	}
	return nil
}
