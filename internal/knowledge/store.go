package knowledge

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"regexp"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/blobs"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
)

// None stands for no snapshot, where an empty reference stands for the current one.
const None = "none"

// Source finds snapshots.
type Source interface {
	// Resolve returns the digest that a KnowledgeChoice's snapshot stands for now, or "" for none.
	Resolve(ctx context.Context, reference string) (digest string, err error)
	Open(ctx context.Context, digest string, whole bool) (*Snapshot, error)
}

// Only is a Source of one snapshot, or of none.
type Only struct{ Snapshot *Snapshot }

// Resolve takes any reference but None for the snapshot.
func (o Only) Resolve(_ context.Context, reference string) (string, error) {
	if o.Snapshot == nil || reference == None {
		return "", nil
	}
	return o.Snapshot.Digest, nil
}

// Open returns the snapshot.
func (o Only) Open(context.Context, string, bool) (*Snapshot, error) { return o.Snapshot, nil }

// Store keeps snapshots: each is its parts, as blobs, and a row. Several processes may share it.
type Store struct {
	DB    *database.DB
	Blobs *blobs.Store
}

const topic = "knowledge"

func key(digest string) string { return "knowledge/" + digest }

var digestPrefix = regexp.MustCompile(`^[0-9a-f]{12,64}$`)

func unknown(reference string) error {
	return fault.UnknownKnowledge.Errorf("unknown knowledge snapshot %.64q: give a digest from `medrel knowledge list`, or none", reference)
}

// Resolve caches nothing, so it sees other processes' changes.
func (s Store) Resolve(ctx context.Context, reference string) (string, error) {
	return resolve(ctx, s.DB.Reader, reference)
}

func resolve(ctx context.Context, from database.Querier, reference string) (string, error) {
	if reference == None {
		return "", nil
	}
	if reference != "" && !digestPrefix.MatchString(reference) {
		return "", unknown(reference)
	}
	found, err := database.All(ctx, from, database.Column[string],
		`SELECT digest FROM knowledge_snapshots WHERE digest LIKE $1 AND (is_current OR $2)`, reference+"%", reference != "")
	switch {
	case len(found) == 1:
		return found[0], nil
	case err != nil || reference == "":
		return "", err
	}
	return "", unknown(reference)
}

// Open reads and verifies a snapshot, or its core.
func (s Store) Open(ctx context.Context, digest string, whole bool) (*Snapshot, error) {
	if !digestPrefix.MatchString(digest) {
		return nil, unknown(digest)
	}
	snapshot, err := Open(digest, func(part string) ([]byte, error) { return s.Blobs.Read(ctx, key(digest)+part) }, whole)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.BadKnowledge.Errorf("the blob store lacks knowledge snapshot %.12s: give all services one blob store, or `medrel knowledge use none` and import its files again", digest)
	}
	return snapshot, err
}

var errOvertaken = errors.New("the current snapshot changed during the import")

// Add builds on the current snapshot, and makes the result the current one. Of two
// imports at once, the later builds on the earlier.
func (s Store) Add(ctx context.Context, in *Import) (*medrelv1.ImportKnowledgeResponse, error) {
	for {
		if added, err := s.tryAdd(ctx, in); !errors.Is(err, errOvertaken) {
			return added, err
		}
	}
}

func (s Store) tryAdd(ctx context.Context, in *Import) (*medrelv1.ImportKnowledgeResponse, error) {
	var base *Snapshot
	current, err := s.Resolve(ctx, "")
	if current != "" {
		base, err = s.Open(ctx, current, true)
	}
	if err != nil {
		return nil, err
	}
	built, err := in.Build(base)
	if err != nil {
		return nil, err
	}
	sources, err := proto.Marshal(&medrelv1.KnowledgeSnapshot{Sources: built.Sources()})
	if err != nil {
		return nil, err
	}
	added := &medrelv1.ImportKnowledgeResponse{Notices: built.Notices}
	return added, s.DB.Transact(ctx, topic, func(tx *sql.Tx) error {
		if now, err := resolve(ctx, tx, ""); err != nil {
			return err
		} else if now != current {
			return errOvertaken
		}
		for part, content := range built.Parts {
			if err := s.Blobs.Put(ctx, key(built.Digest)+part, bytes.NewReader(content)); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, `
			INSERT INTO knowledge_snapshots (digest, author, created_at, is_current, snapshot) VALUES ($1, $2, $3, FALSE, $4)
			ON CONFLICT (digest) DO NOTHING`, built.Digest, caller.From(ctx).Name, time.Now().UnixMilli(), sources); err != nil {
			return err
		}
		if err := makeCurrent(ctx, tx, built.Digest); err != nil {
			return err
		}
		added.Snapshot, err = scanSnapshot(tx.QueryRowContext(ctx, selectSnapshots+`WHERE is_current`))
		return err
	})
}

func makeCurrent(ctx context.Context, tx *sql.Tx, digest string) error {
	_, err := tx.ExecContext(ctx, `UPDATE knowledge_snapshots SET is_current = (digest = $1)`, digest)
	return err
}

// Use makes a snapshot, or None, the current one, and returns its digest.
func (s Store) Use(ctx context.Context, reference string) (digest string, err error) {
	if digest, err = s.Resolve(ctx, reference); digest != "" {
		_, err = s.Open(ctx, digest, true)
	}
	if err != nil {
		return "", err
	}
	return digest, s.DB.Transact(ctx, topic, func(tx *sql.Tx) error {
		if _, err := resolve(ctx, tx, reference); err != nil { // It may have been deleted since.
			return err
		}
		return makeCurrent(ctx, tx, digest)
	})
}

// Hold keeps a snapshot from being deleted until a transaction ends, so that this can
// record a use of it. It fails if the snapshot is gone, and does nothing for "".
func Hold(ctx context.Context, db *database.DB, tx *sql.Tx, digest string) error {
	if digest == "" {
		return nil
	}
	if err := db.Lock(ctx, tx, key(digest)); err != nil {
		return err
	}
	_, err := resolve(ctx, tx, digest)
	return err
}

// Delete deletes a snapshot other than the current one, unless unused fails for its digest.
func (s Store) Delete(ctx context.Context, reference string, unused func(context.Context, database.Querier, string) error) error {
	return s.DB.Transact(ctx, topic, func(tx *sql.Tx) error {
		digest, err := resolve(ctx, tx, reference)
		if err != nil || digest == "" {
			return err
		}
		if err := Hold(ctx, s.DB, tx, digest); err != nil {
			return err
		}
		var current bool
		if err := tx.QueryRowContext(ctx, `DELETE FROM knowledge_snapshots WHERE digest = $1 RETURNING is_current`, digest).Scan(&current); err != nil {
			return err
		}
		if current {
			return fault.Conflict.Errorf("knowledge snapshot %.12s is the current one: first `medrel knowledge use` another, or none", digest)
		}
		if err := unused(ctx, tx, digest); err != nil {
			return err
		}
		return s.Blobs.Delete(ctx, key(digest))
	})
}

const selectSnapshots = `SELECT digest, author, created_at, is_current, snapshot FROM knowledge_snapshots `

func scanSnapshot(row database.Row) (*medrelv1.KnowledgeSnapshot, error) {
	var created int64
	var sources []byte
	s := &medrelv1.KnowledgeSnapshot{}
	if err := row.Scan(&s.Digest, &s.Author, &created, &s.Current, &sources); err != nil {
		return nil, err
	}
	s.CreateTime = timestamppb.New(time.UnixMilli(created))
	return s, proto.UnmarshalOptions{Merge: true}.Unmarshal(sources, s)
}

// List returns all snapshots, newest first.
func (s Store) List(ctx context.Context) ([]*medrelv1.KnowledgeSnapshot, error) {
	return database.All(ctx, s.DB.Reader, scanSnapshot, selectSnapshots+`ORDER BY created_at DESC, digest`)
}
