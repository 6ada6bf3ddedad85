// Package bundle reads and writes models. A bundle is a manifest and the files
// that it lists. It is written once, and named by the digest of its manifest,
// which holds the checksum of every other file.
package bundle

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// FormatVersion is the newest format that this program reads. Format 2 adds the CluesFile,
// and a bundle without one is written as format 1, so that older servers can run it.
const FormatVersion = 2

// The names of files in a bundle.
const (
	ManifestFile = "manifest.json"
	VocabFile    = "vocab.txt"
	LexiconFile  = "lexicon.tsv"
	CluesFile    = "clues.bin"
	CardFile     = "README.md"
)

const repair = "run `medrel setup` or `medrel train` to write it again"

// Source gives bundles by digest.
type Source interface {
	Open(ctx context.Context, digest string) (*Bundle, error)
}

// ReadFunc returns one stored file of a bundle, or an error that wraps
// fs.ErrNotExist if there is none.
type ReadFunc func(ctx context.Context, name string) ([]byte, error)

// Bundle is an open bundle. It is safe for concurrent use, and must not be changed.
type Bundle struct {
	// Digest is the hex SHA-256 of the manifest as stored.
	Digest   string
	Manifest *medrelv1.Manifest

	stored []byte
	read   ReadFunc
}

// New makes a bundle in memory from a copy of manifest, in which it fills in the
// format version and the checksums. The files' bytes are shared, not copied.
func New(manifest *medrelv1.Manifest, files map[string][]byte) (*Bundle, error) {
	filled := &medrelv1.Manifest{}
	proto.Merge(filled, manifest)
	if filled.FormatVersion = 1; manifest.GetCalibration().GetClues() {
		filled.FormatVersion = 2
	}
	filled.Checksums = make(map[string]string, len(files))
	for name, data := range files {
		filled.Checksums[name] = checksum(data)
	}
	stored, err := encodeManifest(filled)
	if err != nil {
		return nil, err
	}
	files = maps.Clone(files)
	return parse(stored, func(_ context.Context, name string) ([]byte, error) { return files[name], nil })
}

// OpenFS opens the bundle at the root of fsys. Only the manifest is read now.
func OpenFS(fsys fs.FS) (*Bundle, error) {
	stored, err := fs.ReadFile(fsys, ManifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.BadBundle.Errorf("not a model bundle: it has no %s", ManifestFile)
	}
	if err != nil {
		return nil, fmt.Errorf("reading a model bundle: %w", err)
	}
	return parse(stored, func(_ context.Context, name string) ([]byte, error) { return fs.ReadFile(fsys, name) })
}

// OpenStored opens the bundle that a store keeps under digest, and checks that
// it is that bundle. Only the manifest is read now.
func OpenStored(ctx context.Context, digest string, read ReadFunc) (*Bundle, error) {
	stored, err := readChecked(ctx, read, digest, ManifestFile, digest)
	if err != nil {
		return nil, err
	}
	return parse(stored, read)
}

func parse(stored []byte, read ReadFunc) (*Bundle, error) {
	manifest, err := decodeManifest(stored)
	if err != nil {
		return nil, err
	}
	return &Bundle{Digest: checksum(stored), Manifest: manifest, stored: stored, read: read}, nil
}

// Open makes a bundle the Source of itself alone.
func (b *Bundle) Open(_ context.Context, digest string) (*Bundle, error) {
	if digest != b.Digest {
		return nil, fault.UnknownModel.Errorf("unknown model %.64q: only %s is loaded", digest, b.Digest)
	}
	return b, nil
}

// Files returns the names of all the files in the order to store them in: the
// manifest comes last, so that a bundle that has one is whole.
func (b *Bundle) Files() []string {
	return append(slices.Sorted(maps.Keys(b.Manifest.GetChecksums())), ManifestFile)
}

// Read returns one of Files, once its checksum is verified. The caller must not
// change the bytes.
func (b *Bundle) Read(ctx context.Context, name string) ([]byte, error) {
	if name == ManifestFile {
		return b.stored, nil
	}
	want, ok := b.Manifest.GetChecksums()[name]
	if !ok {
		return nil, fault.BadBundle.Errorf("model %.12s has no file %q: %s", b.Digest, name, repair)
	}
	return readChecked(ctx, b.read, b.Digest, name, want)
}

// Verify reads every file, and so finds any that is missing or damaged.
func (b *Bundle) Verify(ctx context.Context) error {
	for _, name := range b.Files() {
		if _, err := b.Read(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func readChecked(ctx context.Context, read ReadFunc, digest, name, want string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	data, err := read(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.BadBundle.Errorf("model %.12s is damaged (%s is missing): %s", digest, name, repair)
	case err != nil:
		return nil, fmt.Errorf("reading %s of model %.12s: %w", name, digest, err)
	case checksum(data) != want:
		return nil, fault.BadBundle.Errorf("model %.12s is damaged (%s does not match its checksum): %s", digest, name, repair)
	}
	return data, nil
}
