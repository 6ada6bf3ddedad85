package transfer

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// Limit is the most that one stream may hold.
type Limit struct {
	Files int
	Bytes int64
}

// Source returns the next chunk, or io.EOF after the last. A nil chunk is passed over.
type Source func() (*medrelv1.FileChunk, error)

// Sink stores a chunk.
type Sink func(*medrelv1.FileChunk) error

// Message is a message of a stream of files.
type Message interface{ GetChunk() *medrelv1.FileChunk }

// Begin returns a stream's first message, and a Source of all its chunks.
func Begin[M Message](receive func() (M, error)) (first M, _ Source, err error) {
	if first, err = receive(); errors.Is(err, io.EOF) {
		err = errNoFiles
	}
	begun := false
	return first, func() (*medrelv1.FileChunk, error) {
		if !begun {
			begun = true
			return first.GetChunk(), nil
		}
		message, err := receive()
		return message.GetChunk(), err
	}, err
}

var errNoFiles = fault.InvalidRequest.Errorf("no file was sent")

// Receive gives sink each chunk that is within the limit and whose path stays
// inside a folder, and fails at the first that is not. It returns the files in
// the order that they came.
func Receive(source Source, limit Limit, sink Sink) ([]*medrelv1.File, error) {
	return Describe(func(check Sink) error {
		for {
			chunk, err := source()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil && chunk != nil {
				if err = check(chunk); err == nil {
					err = sink(chunk)
				}
			}
			if err != nil {
				return err
			}
		}
	}, limit)
}

// Describe returns the files that send sends, as Receive would.
func Describe(send func(Sink) error, limit Limit) ([]*medrelv1.File, error) {
	var (
		files []*medrelv1.File
		file  *medrelv1.File
		total int64
	)
	hash, taken := sha256.New(), tree{}
	err := send(func(chunk *medrelv1.FileChunk) error {
		if file == nil || chunk.GetPath() != file.GetPath() {
			if len(files) == limit.Files {
				return fault.LimitExceeded.Errorf("there are more than %d files, which is the limit", limit.Files)
			}
			if err := taken.add(chunk.GetPath()); err != nil {
				return fault.InvalidRequest.Errorf("the path of file %d %v", len(files)+1, err)
			}
			file = &medrelv1.File{Path: chunk.GetPath()}
			files = append(files, file)
			hash.Reset()
		}
		size := int64(len(chunk.GetData()))
		if total += size; total > limit.Bytes {
			return fault.LimitExceeded.Errorf("the files hold more than %d MiB, which is the limit", limit.Bytes>>20)
		}
		hash.Write(chunk.GetData())
		file.Size, file.Sha256 = file.GetSize()+size, hex.EncodeToString(hash.Sum(nil))
		return nil
	})
	if err == nil && len(files) == 0 {
		err = errNoFiles
	}
	return files, err
}

// tree says of each path so far whether it is a file's, not a folder's.
type tree map[string]bool

func (t tree) add(name string) error {
	const longest, longestPart = 512, 255
	if !fs.ValidPath(name) || name == "." || strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return errors.New(`must be relative, with "/" between its parts, no part "." or "..", and no backslash or control character`)
	}
	if len(name) > longest || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return len(part) > longestPart }) {
		return errors.New("is longer than 512 bytes, or has a part longer than 255")
	}
	if _, seen := t[name]; seen {
		return errors.New("is that of an earlier file or folder: send each file once, its chunks together")
	}
	t[name] = true
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t[dir] {
			return errors.New("has an earlier file as its folder")
		}
		t[dir] = false
	}
	return nil
}

// Folder returns a Sink for Receive that writes into a new, private folder.
func Folder(dir string) Sink {
	return func(chunk *medrelv1.FileChunk) error {
		name := filepath.Join(dir, chunk.GetPath())
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(chunk.GetData())
		return errors.Join(err, file.Close())
	}
}
