package pretrained

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// hubCache is one model's folder in the cache of the huggingface_hub library:
//
//	blobs/ETAG               a file's contents
//	snapshots/COMMIT/FILE    a link to its blob
//	.no_exist/COMMIT/FILE    a file that the commit is known to lack
//	refs/main                the commit last seen
type hubCache string

// The cache may be shared between users, so their umask decides who reads it.
const (
	cacheDirMode  = 0o777
	cacheFileMode = 0o666
)

func newHubCache(model string) (hubCache, error) {
	under := func(dir, rest string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, rest)
	}
	home, _ := os.UserHomeDir()
	root := cmp.Or(os.Getenv("HF_HUB_CACHE"), under(os.Getenv("HF_HOME"), "hub"),
		under(os.Getenv("XDG_CACHE_HOME"), "huggingface/hub"), under(home, ".cache/huggingface/hub"))
	if root == "" {
		return "", errors.New("this user has no home folder: set HF_HOME to a folder for downloads")
	}
	if rest, ok := strings.CutPrefix(root, "~/"); ok {
		root = filepath.Join(home, rest)
	}
	return hubCache(filepath.Join(root, "models--"+strings.ReplaceAll(model, "/", "--"))), nil
}

func isSHA256(etag string) bool { return len(etag) == 2*sha256.Size }

func (c hubCache) path(elements ...string) string {
	return filepath.Join(string(c), filepath.Join(elements...))
}

func (c hubCache) snapshot(commit, file string) string { return c.path("snapshots", commit, file) }

// find looks in every snapshot for a file with this checksum.
func (c hubCache) find(file, sum string) (string, bool) {
	commits, _ := os.ReadDir(c.path("snapshots"))
	for _, commit := range commits {
		path := c.snapshot(commit.Name(), file)
		if found, _ := checksum(path); found == sum {
			return path, true
		}
	}
	return "", false
}

// mainCommit returns "" if the model was never downloaded.
func (c hubCache) mainCommit() string {
	commit, _ := os.ReadFile(c.path("refs", "main"))
	return strings.TrimSpace(string(commit))
}

func (c hubCache) isAbsent(commit, file string) bool {
	_, err := os.Stat(c.path(".no_exist", commit, file))
	return commit != "" && err == nil
}

// markAbsent may fail: the mark only serves a later load that has no network.
func (c hubCache) markAbsent(commit, file string) {
	if commit != "" {
		_ = writeSmall(c.path(".no_exist", commit, file), "")
	}
}

// store makes sure that the snapshot has the file, and returns its checksum. A
// large file is downloaded only if it is missing or damaged.
func (c hubCache) store(ctx context.Context, commit, file, etag string, download func(io.Writer) error) (string, error) {
	link, blob := c.snapshot(commit, file), c.path("blobs", etag)
	if sum, _ := checksum(link); sum == etag {
		return sum, nil
	}
	lockPath := filepath.Join(filepath.Dir(string(c)), ".locks", filepath.Base(string(c)), etag+".lock")
	for _, path := range []string{link, blob, lockPath} {
		if err := os.MkdirAll(filepath.Dir(path), cacheDirMode); err != nil {
			return "", fmt.Errorf("%w: set HF_HOME to a folder for downloads", err)
		}
	}
	lock := flock.New(lockPath, flock.SetPermissions(cacheFileMode))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", fmt.Errorf("%w: set HF_HOME to a folder for downloads", err)
	}
	defer lock.Close()

	sum, err := checksum(blob)
	if err != nil || sum != etag {
		if sum, err = writeBlob(blob, file, etag, download); err != nil {
			return "", err
		}
	}
	target, err := filepath.Rel(filepath.Dir(link), blob)
	if err != nil {
		return "", err
	}
	if err := renameio.Symlink(target, link); err != nil {
		return "", err
	}
	return sum, writeSmall(c.path("refs", "main"), commit)
}

// writeBlob must hold the blob's lock. The next attempt overwrites what a killed one left.
func writeBlob(blob, file, etag string, download func(io.Writer) error) (string, error) {
	partial, err := os.Create(blob + ".incomplete")
	if err != nil {
		return "", err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()

	hash := sha256.New()
	if err := download(io.MultiWriter(partial, hash)); err != nil {
		return "", err
	}
	sum := hex.EncodeToString(hash.Sum(nil))
	if isSHA256(etag) && sum != etag {
		return "", fmt.Errorf("%s was damaged on its way from the hub: try again, or %s", file, useFolder)
	}
	if err := partial.Sync(); err != nil {
		return "", err
	}
	return sum, os.Rename(partial.Name(), blob)
}

func writeSmall(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), cacheDirMode); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), cacheFileMode)
}
