package database

import (
	"context"
	"errors"
)

// PageBytes is the size of a page of SQLite's.
const PageBytes = 4096

// Scrub empties SQLite's write-ahead log, which holds copies of what was deleted.
// It reports false if a long read, such as a backup, kept it from that. PostgreSQL
// gives its clients no such means.
func (db *DB) Scrub(ctx context.Context) (clean bool, err error) {
	if db.postgres {
		return true, nil
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	// Writers wait for as long as this does, and the connection must get its timeout back.
	ctx = context.WithoutCancel(ctx)
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout = 100`); err != nil {
		return false, err
	}
	var busy, frames, moved int
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	_, restoring := conn.ExecContext(ctx, `PRAGMA busy_timeout = `+sqliteBusyMillis)
	return err == nil && busy == 0, errors.Join(err, restoring)
}
