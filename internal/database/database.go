// Package database opens medrel's database, which is SQLite or PostgreSQL, keeps
// its schema up to date, and runs River's job queues on it. SQL is written once
// for both, with $1 for a parameter and BIGINT milliseconds for a time.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // The driver "sqlite".
)

// DB is an open database. It is safe for concurrent use.
//
// On SQLite the embedded pool is one connection, on which writers queue. So a
// transaction must not use that pool, and a plain read should use Reader.
type DB struct {
	*sql.DB
	// Reader sees all that is committed, and never waits for a writer.
	Reader *sql.DB

	postgres bool
}

const (
	sqliteBusyMillis = "30000"
	// A commit is on disk when it returns, and what is deleted is overwritten.
	sqliteSettings = "_txlock=immediate&_pragma=busy_timeout(" + sqliteBusyMillis + ")&_pragma=journal_mode(WAL)" +
		"&_pragma=synchronous(FULL)&_pragma=foreign_keys(ON)&_pragma=secure_delete(ON)"
	sqliteReaders       = 4
	postgresConnections = 10
	connectTimeout      = 10 * time.Second
)

// OpenSQLite opens the database in a file, and creates it if there is none.
// Processes on one machine may share it.
func OpenSQLite(ctx context.Context, path string) (*DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Neither a migration nor the first switch to WAL waits its turn on SQLite.
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()

	address := (&url.URL{Scheme: "file", Path: path, RawQuery: sqliteSettings}).String()
	db := &DB{}
	if db.DB, err = sql.Open("sqlite", address); err != nil {
		return nil, err
	}
	if db.Reader, err = sql.Open("sqlite", address+"&_pragma=query_only(ON)"); err != nil {
		return nil, errors.Join(err, db.DB.Close())
	}
	keep(db.DB, 1)
	keep(db.Reader, sqliteReaders)
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// OpenPostgres opens the database at a postgres:// URL. What the URL leaves out,
// such as the password, comes from libpq's variables. No error quotes the URL.
func OpenPostgres(ctx context.Context, address string) (*DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errors.New("its URL, or a certificate that the URL names, cannot be read: the form is postgres://USER@HOST:PORT/DATABASE?sslmode=verify-full")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	pool := stdlib.OpenDB(*config)
	keep(pool, postgresConnections)
	db := &DB{DB: pool, Reader: pool, postgres: true}
	if err := db.migrateAlone(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func keep(pool *sql.DB, connections int) {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
}

// Close ends the use of the database.
func (db *DB) Close() error { return errors.Join(db.Reader.Close(), db.DB.Close()) }

// Transact commits all that work does, or none of it. No two transactions on the
// same topic overlap, in any process, so what work reads of its topic stays true.
func (db *DB) Transact(ctx context.Context, topic string, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := db.Lock(ctx, tx, topic); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Lock adds a topic to a transaction.
func (db *DB) Lock(ctx context.Context, tx *sql.Tx, topic string) error {
	if !db.postgres {
		return nil // SQLite has one writer at a time.
	}
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "medrel/"+topic)
	return err
}

// Querier is a pool or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Row is a row of a result.
type Row interface{ Scan(columns ...any) error }

// All runs a query and scans each of its rows.
func All[T any](ctx context.Context, from Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("reading the database: %w", err)
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

// Column scans a row of one column.
func Column[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}
