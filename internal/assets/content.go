package assets

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/caller"
	"github.com/medrel/medrel/internal/database"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/transfer"
)

// uploadTime is the longest that an upload may take. What a killed one leaves is deleted after it.
const uploadTime = 6 * time.Hour

// Upload stores a stream's files. If the caller has those files already, it
// returns that asset.
func (s Store) Upload(ctx context.Context, kind medrelv1.AssetKind, name string, source transfer.Source) (Copy, error) {
	if kind == medrelv1.AssetKind_ASSET_KIND_UNSPECIFIED {
		return Copy{}, fault.InvalidRequest.Errorf("kind: the first message must have one")
	}
	if err := s.Sweep(ctx); err != nil {
		return Copy{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, uploadTime)
	defer cancel()
	id, owner := uuid.Must(uuid.NewV7()).String(), caller.From(ctx).Name
	if _, err := s.DB.ExecContext(ctx, `INSERT INTO assets (id, owner, kind, name, created_at) VALUES ($1, $2, $3, $4, $5)`,
		id, owner, int32(kind), name, time.Now().UnixMilli()); err != nil {
		return Copy{}, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		_ = s.purge(ctx, `id = $1`, id) // Sweep tries again.
	}()

	var files []*medrelv1.File
	if err := s.Blobs.Write(ctx, key(id), func(w io.Writer) (err error) {
		files, err = transfer.Receive(source, Limit, func(chunk *medrelv1.FileChunk) error {
			_, err := w.Write(chunk.GetData())
			return err
		})
		return err
	}); err != nil {
		return Copy{}, err
	}
	digest := Digest(kind, files)
	if err := s.finish(ctx, id, owner, digest, files); err != nil {
		return Copy{}, err
	}
	return s.Get(ctx, digest)
}

// finish gives a row its digest, unless its owner has one with that digest.
func (s Store) finish(ctx context.Context, id, owner, digest string, files []*medrelv1.File) error {
	index, err := proto.Marshal(&medrelv1.Asset{Files: files})
	if err != nil {
		return err
	}
	var size int64
	for _, file := range files {
		size += file.GetSize()
	}
	return s.DB.Transact(ctx, "assets", func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			UPDATE assets SET digest = $1, size = $2, files = $3
			WHERE id = $4 AND NOT EXISTS (SELECT 1 FROM assets WHERE digest = $1 AND owner = $5)`, digest, size, index, id, owner)
		return err
	})
}

// Delete deletes an owner's copy of an asset, by default the caller's.
func (s Store) Delete(ctx context.Context, digest, owner string) error {
	c := caller.From(ctx)
	if owner = cmp.Or(owner, c.Name); owner != c.Name && !c.Has(caller.Admin) {
		return fault.RoleMissing.Errorf("only an admin may delete another's asset")
	}
	var id string
	err := s.DB.QueryRowContext(ctx, `UPDATE assets SET digest = NULL, files = NULL, created_at = 0 WHERE digest = $1 AND owner = $2 RETURNING id`,
		digest, owner).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		// The bytes of an earlier call that failed half way must not be taken for gone.
		return cmp.Or(s.Sweep(ctx), fault.UnknownAsset.Errorf("%s owns no asset %.64q: see `medrel asset list`", owner, digest))
	}
	if err != nil {
		return err
	}
	return s.purge(ctx, `id = $1`, id)
}

// Sweep deletes what is left of uploads and deletions that were cut short.
func (s Store) Sweep(ctx context.Context) error {
	const clockError = time.Hour
	return s.purge(ctx, `created_at < $1`, time.Now().Add(-uploadTime-clockError).UnixMilli())
}

// purge deletes the rows that meet a condition and have no digest, blobs first.
func (s Store) purge(ctx context.Context, condition string, arg any) error {
	ids, err := database.All(ctx, s.DB.Reader, database.Column[string], `SELECT id FROM assets WHERE digest IS NULL AND `+condition, arg)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := s.Blobs.Delete(ctx, key(id)); err != nil {
			return err
		}
		if _, err := s.DB.ExecContext(ctx, `DELETE FROM assets WHERE id = $1`, id); err != nil {
			return err
		}
	}
	return nil
}

// Unpack writes the files of the copy with this ID, whoever owns it, into an empty
// private folder, and verifies them.
func (s Store) Unpack(ctx context.Context, id, dir string) error {
	found, err := scanCopy(s.DB.Reader.QueryRowContext(ctx, selectCopies+`files FROM assets WHERE digest IS NOT NULL AND id = $1`, id))
	if errors.Is(err, sql.ErrNoRows) {
		return fault.UnknownAsset.Errorf("an asset that it needs was deleted")
	}
	if err != nil {
		return err
	}
	damaged := fault.UnknownAsset.Errorf("the %s %.12s is damaged: delete it, and upload it again", KindName(found.GetKind()), found.GetDigest())
	content, err := s.Blobs.Open(ctx, key(id))
	if errors.Is(err, fs.ErrNotExist) {
		return damaged
	}
	if err != nil {
		return err
	}
	defer content.Close()
	for _, file := range found.GetFiles() {
		hash := sha256.New()
		if err := transfer.Send(file.GetPath(), io.TeeReader(io.LimitReader(content, file.GetSize()), hash), transfer.Folder(dir)); err != nil {
			return err
		}
		if fmt.Sprintf("%x", hash.Sum(nil)) != file.GetSha256() {
			return damaged
		}
	}
	return nil
}
