// Package blobs keeps files by key, in a folder or in S3. A blob appears whole or
// not at all, and is durable once its write returns.
package blobs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/gcerrors"
)

// Store is an open blob store. It is safe for concurrent use. Reading a blob that
// is not there gives an error that wraps fs.ErrNotExist.
type Store struct{ bucket *blob.Bucket }

// OpenFolder opens the store in a folder, and creates it if there is none.
func OpenFolder(dir string) (*Store, error) {
	// Partial files stay beside their blobs: the temporary folder is public, and
	// a rename out of it is not atomic.
	bucket, err := fileblob.OpenBucket(dir, &fileblob.Options{
		CreateDir: true, DirFileMode: 0o700, NoTempDir: true, Metadata: fileblob.MetadataDontWrite,
	})
	if err != nil {
		return nil, err
	}
	return &Store{bucket}, nil
}

// Close ends the use of the store.
func (s *Store) Close() error { return s.bucket.Close() }

// Write stores what fill writes, unless fill fails.
func (s *Store) Write(ctx context.Context, key string, fill func(io.Writer) error) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var file *os.File
	writer, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error {
			as(&file)
			return nil
		},
	})
	if err != nil {
		return err
	}
	// Hiding ReadFrom keeps io.Copy from making one upload of each source.
	err = fill(struct{ io.Writer }{writer})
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

// Put stores all that content yields.
func (s *Store) Put(ctx context.Context, key string, content io.Reader) error {
	return s.Write(ctx, key, func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// Open starts to read a blob.
func (s *Store) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	reader, err := s.bucket.NewReader(ctx, key, nil)
	if err != nil {
		return nil, absent(err)
	}
	return reader, nil
}

// Read returns a whole blob.
func (s *Store) Read(ctx context.Context, key string) ([]byte, error) {
	data, err := s.bucket.ReadAll(ctx, key)
	return data, absent(err)
}

// Exists reports whether there is a blob.
func (s *Store) Exists(ctx context.Context, key string) (bool, error) {
	return s.bucket.Exists(ctx, key)
}

// Keys returns the keys that begin with prefix. In a folder they include the
// partial files of writes that are under way, or were killed.
func (s *Store) Keys(ctx context.Context, prefix string) ([]string, error) {
	var keys []string
	for found := s.bucket.List(&blob.ListOptions{Prefix: prefix}); ; {
		object, err := found.Next(ctx)
		if errors.Is(err, io.EOF) {
			return keys, nil
		}
		if err != nil {
			return nil, err
		}
		keys = append(keys, object.Key)
	}
}

// Delete deletes the blobs whose keys begin with prefix.
func (s *Store) Delete(ctx context.Context, prefix string) error {
	keys, err := s.Keys(ctx, prefix)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := absent(s.bucket.Delete(ctx, key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func absent(err error) error {
	if gcerrors.Code(err) == gcerrors.NotFound {
		return errors.Join(fs.ErrNotExist, err)
	}
	return err
}
