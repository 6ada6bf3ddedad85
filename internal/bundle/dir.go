package bundle

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// WriteDir writes the bundle as the folder dir, which appears whole or not at
// all. It replaces an older bundle there, and refuses a folder that holds
// anything else. A crash in the instant of replacing leaves both bundles in a
// hidden folder beside dir.
func (b *Bundle) WriteDir(ctx context.Context, dir string) error {
	if err := b.writeDir(ctx, dir); err != nil {
		return fmt.Errorf("writing the model to %s: %w", dir, err)
	}
	return nil
}

// CheckDir fails if WriteDir would refuse dir for what it holds.
func CheckDir(dir string) error {
	if err := checkReplaceable(dir); err != nil {
		return fmt.Errorf("cannot write a model to %s: %w", dir, err)
	}
	return nil
}

func (b *Bundle) writeDir(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	// It is the folder behind a link that is replaced, not the link.
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	if err := checkReplaceable(dir); err != nil {
		return err
	}
	parent := filepath.Dir(dir)
	if err := os.MkdirAll(parent, 0o750); err != nil {
		return err
	}
	work, err := os.MkdirTemp(parent, "."+filepath.Base(dir)+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	fresh, old := filepath.Join(work, "new"), filepath.Join(work, "old")
	if err := os.Mkdir(fresh, 0o750); err != nil {
		return err
	}
	for _, name := range b.Files() {
		data, err := b.Read(ctx, name)
		if err != nil {
			return err
		}
		if err := renameio.WriteFile(filepath.Join(fresh, name), data, 0o640, renameio.WithTempDir(work)); err != nil {
			return err
		}
	}
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, dir); err != nil {
		_ = os.Rename(old, dir) // There may be none to put back.
		return err
	}
	return nil
}

// checkReplaceable passes a folder that is missing, empty, or a bundle and no more.
func checkReplaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	owned := map[string]bool{}
	if old, err := OpenFS(os.DirFS(dir)); err == nil {
		for _, name := range old.Files() {
			owned[name] = true
		}
	}
	for _, entry := range entries {
		if !owned[entry.Name()] {
			return fmt.Errorf("it holds %q, which is no part of a model that this medrel reads: name a new or empty folder", entry.Name())
		}
	}
	return nil
}
