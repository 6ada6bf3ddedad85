package bundle

import (
	"bytes"
	"context"
	"os"

	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/transfer"
)

const manifestBytes = 4 << 20

// Send sends each of the bundle's files, once it is verified.
func (b *Bundle) Send(ctx context.Context, sink transfer.Sink) error {
	for _, name := range b.Files() {
		data, err := b.Read(ctx, name)
		if err != nil {
			return err
		}
		if err := transfer.Send(name, bytes.NewReader(data), sink); err != nil {
			return err
		}
	}
	return nil
}

// Receive opens the bundle that a stream holds, once every file is verified. The
// files are kept in dir, which must be empty and private.
func Receive(source transfer.Source, dir string) (*Bundle, error) {
	files, err := transfer.Receive(source, transfer.Limit{Files: 64, Bytes: 4 << 30}, transfer.Folder(dir))
	if err != nil {
		return nil, err
	}
	received := map[string]string{}
	for _, file := range files {
		if file.GetPath() == ManifestFile && file.GetSize() > manifestBytes {
			return nil, fault.LimitExceeded.Errorf("%s is larger than %d MiB, which is the limit", ManifestFile, manifestBytes>>20)
		}
		received[file.GetPath()] = file.GetSha256()
	}
	if received[ManifestFile] == "" {
		return nil, fault.BadBundle.Errorf("not a model bundle: it has no %s", ManifestFile)
	}
	b, err := OpenFS(os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	for name, want := range b.Manifest.GetChecksums() {
		if sum, ok := received[name]; !ok || sum != want {
			return nil, fault.BadBundle.Errorf("the model's %s is missing, or does not match its checksum: export it again", name)
		}
	}
	return b, nil
}
