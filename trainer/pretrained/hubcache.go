package pretrained

import (
	"context"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // git's choice
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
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

func newHubCache(root, model string) hubCache {
	return hubCache(filepath.Join(root, "models--"+strings.ReplaceAll(model, "/", "--")))
}

var isSHA256 = regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// intact returns a file's checksum if it is what the ETag names: a large file's is its
// SHA-256, and a small one's its id in git. A mirror's own kind cannot be checked.
func intact(path, etag string) (sum string, ok bool) {
	sum, err := checksum(path)
	switch {
	case err != nil:
		return "", false
	case isSHA256(etag):
		return sum, sum == etag
	default:
		return sum, len(etag) != 2*sha1.Size || gitID(path) == etag
	}
}

// gitID returns "" for a file that cannot be read.
func gitID(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	hash := sha1.New() //nolint:gosec // git's choice
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}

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
	return hubCommit.FindString(strings.TrimSpace(string(commit)))
}

func (c hubCache) setMainCommit(commit string) error {
	if c.mainCommit() == commit {
		return nil
	}
	return writeSmall(c.path("refs", "main"), commit)
}

func (c hubCache) isAbsent(commit, file string) bool {
	return commit != "" && exists(c.path(".no_exist", commit, file))
}

// markAbsent may fail: the mark only serves a later load that has no network.
func (c hubCache) markAbsent(commit, file string) {
	if commit != "" {
		_ = writeSmall(c.path(".no_exist", commit, file), "")
	}
}

// store makes sure that the snapshot has the file, and returns its checksum. The
// file is downloaded only if it is missing or damaged, so a full cache may be read-only.
func (c hubCache) store(ctx context.Context, commit, file, etag string, download func(io.Writer) error) (string, error) {
	link, blob := c.snapshot(commit, file), c.path("blobs", etag)
	if sum, ok := intact(link, etag); ok {
		_ = c.setMainCommit(commit) // It only serves a later load that has no network.
		return sum, nil
	}
	lockPath := filepath.Join(filepath.Dir(string(c)), ".locks", filepath.Base(string(c)), etag+".lock")
	for _, path := range []string{link, blob, lockPath} {
		if err := os.MkdirAll(filepath.Dir(path), cacheDirMode); err != nil { //nolint:gosec // see cacheDirMode
			return "", fmt.Errorf("%w: set HF_HOME to a folder for downloads", err)
		}
	}
	lock := flock.New(lockPath, flock.SetPermissions(cacheFileMode))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", fmt.Errorf("%w: set HF_HOME to a folder for downloads", err)
	}
	defer lock.Close()

	sum, ok := intact(blob, etag)
	if !ok {
		var err error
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
	return sum, c.setMainCommit(commit)
}

// writeBlob has a partial file to itself, since some network file systems grant a lock to all who ask.
func writeBlob(blob, file, etag string, download func(io.Writer) error) (string, error) {
	partial, err := os.Create(blob + "." + rand.Text() + ".incomplete")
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
	if err := os.MkdirAll(filepath.Dir(path), cacheDirMode); err != nil { //nolint:gosec // see cacheDirMode
		return err
	}
	return renameio.WriteFile(path, []byte(text), cacheFileMode)
}
