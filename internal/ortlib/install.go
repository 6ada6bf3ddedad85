package ortlib

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/medrel/medrel/internal/fault"
)

// licence is the library's own, from its wheel. The npm package leaves it out.
//
//go:embed onnxruntime-licence.txt
var licence []byte

// Install puts Microsoft's CPU library under home, unless an undamaged copy is
// there, and returns its absolute path. The library appears whole or not at all,
// and several processes may install at once. progress may be nil.
func Install(ctx context.Context, home string, progress io.Writer) (string, error) {
	if progress == nil {
		progress = io.Discard
	}
	path, err := filepath.Abs(installedPath(home))
	if err == nil {
		err = install(ctx, path, routes[platform], progress)
	}
	if err != nil {
		return "", fmt.Errorf("installing ONNX Runtime %s: %w", Version, err)
	}
	return path, nil
}

func install(ctx context.Context, path string, routes []route, progress io.Writer) error {
	if len(routes) == 0 {
		return fault.RuntimeMissing.Errorf("Microsoft publishes none for %s: %s", platform, useOwn)
	}
	if isInstalled(path, routes) {
		return nil
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if isInstalled(path, routes) {
		return nil
	}

	// The lock makes this folder ours, with whatever a killed install left in it.
	work := filepath.Join(dir, ".download")
	defer os.RemoveAll(work)
	library, err := downloadByAny(ctx, routes, work, progress)
	if err != nil {
		return err
	}
	if err := renameio.WriteFile(filepath.Join(dir, "LICENSE"), licence, 0o644, renameio.WithTempDir(work)); err != nil {
		return err
	}
	return renameio.WriteFile(path, library, 0o755, renameio.WithTempDir(work))
}

func isInstalled(path string, routes []route) bool {
	library, err := os.ReadFile(path)
	sum := checksum(library)
	return err == nil && slices.ContainsFunc(routes, func(r route) bool { return r.sum == sum })
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func downloadByAny(ctx context.Context, routes []route, work string, progress io.Writer) ([]byte, error) {
	var failures []string
	for _, r := range routes {
		library, err := r.download(ctx, work, progress)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil {
			return library, nil
		}
		failures = append(failures, fmt.Sprintf("%s: %v", r.programs[0], err))
	}
	return nil, fault.RuntimeMissing.Errorf("it could not be downloaded (%s): run `medrel setup` with a working npm or pip, or %s",
		strings.Join(failures, "; "), useOwn)
}

func (r route) download(ctx context.Context, work string, progress io.Writer) ([]byte, error) {
	found := slices.IndexFunc(r.programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
	if found < 0 {
		return nil, errors.New("not installed")
	}
	if err := errors.Join(os.RemoveAll(work), os.Mkdir(work, 0o700)); err != nil {
		return nil, err
	}

	fmt.Fprintf(progress, "Downloading ONNX Runtime %s with %s\n", Version, r.programs[found])
	command := exec.CommandContext(ctx, r.programs[found], r.args...)
	command.Dir, command.WaitDelay = work, time.Second
	if output, err := command.CombinedOutput(); err != nil {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
		return nil, fmt.Errorf("%w, %.200q", err, firstLine)
	}

	archives, err := fs.Glob(os.DirFS(work), r.archive)
	if err != nil || len(archives) != 1 {
		return nil, errors.New("it left no package")
	}
	library, err := extract(filepath.Join(work, archives[0]), r.library)
	if err != nil {
		return nil, fmt.Errorf("reading the library from %s: %w", archives[0], err)
	}
	if sum := checksum(library); sum != r.sum {
		return nil, fmt.Errorf("its library has SHA-256 %s, not the pinned %s", sum, r.sum)
	}
	return library, nil
}

// extract returns one file of a wheel or an npm package.
func extract(archive, name string) ([]byte, error) {
	if filepath.Ext(archive) == ".whl" {
		wheel, err := zip.OpenReader(archive)
		if err != nil {
			return nil, err
		}
		defer wheel.Close()
		return fs.ReadFile(wheel, name)
	}

	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
		}
		if err != nil {
			return nil, err
		}
		if header.Name == name {
			return io.ReadAll(files)
		}
	}
}
