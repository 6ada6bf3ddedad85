package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/medrel/medrel/internal/bundle"
)

func key(digest, file string) string { return "bundles/" + digest + "/" + file }

// Put stores a bundle, which exists from the moment that its last file, the
// manifest, does. To put it again repairs any file that is missing or damaged.
func (r *Registry) Put(ctx context.Context, b *bundle.Bundle) error {
	for _, file := range b.Files() {
		data, err := b.Read(ctx, file)
		if err != nil {
			return err
		}
		if stored, err := r.blobs.ReadAll(ctx, key(b.Digest, file)); err == nil && bytes.Equal(stored, data) {
			continue
		}
		if err := r.write(ctx, key(b.Digest, file), data); err != nil {
			return fmt.Errorf("storing %s of model %.12s: %w", file, b.Digest, err)
		}
	}
	return nil
}

func (r *Registry) write(ctx context.Context, key string, data []byte) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var file *os.File
	writer, err := r.blobs.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error {
			as(&file)
			return nil
		},
	})
	if err != nil {
		return err
	}
	_, err = writer.Write(data)
	// fileblob renames a file into place without flushing it.
	if err == nil && file != nil {
		err = file.Sync()
	}
	if err != nil {
		abandon()
		_ = writer.Close() // It now discards the partial blob.
		return err
	}
	return writer.Close()
}

// Open returns a stored bundle. Its files are read, and verified, on demand.
func (r *Registry) Open(ctx context.Context, digest string) (*bundle.Bundle, error) {
	if err := r.checkStored(ctx, digest); err != nil {
		return nil, err
	}
	return bundle.OpenStored(ctx, digest, func(ctx context.Context, file string) ([]byte, error) {
		data, err := r.blobs.ReadAll(ctx, key(digest, file))
		if gcerrors.Code(err) == gcerrors.NotFound {
			err = errors.Join(fs.ErrNotExist, err)
		}
		return data, err
	})
}

func (r *Registry) checkStored(ctx context.Context, digest string) error {
	if !bundle.IsDigest(digest) {
		return r.unknown(ctx, digest)
	}
	stored, err := r.blobs.Exists(ctx, key(digest, bundle.ManifestFile))
	if err != nil {
		return fmt.Errorf("looking for model %.12s: %w", digest, err)
	}
	if !stored {
		return r.unknown(ctx, digest)
	}
	return nil
}
