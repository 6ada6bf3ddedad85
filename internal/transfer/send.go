// Package transfer moves sets of files as streams of chunks. Only paths and bytes
// cross: no links, modes or owners.
package transfer

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

const chunkBytes = 1 << 20

// Send passes one file to send, in chunks.
func Send(path string, content io.Reader, send func(*medrelv1.FileChunk) error) error {
	for first := true; ; first = false {
		data, err := io.ReadAll(io.LimitReader(content, chunkBytes))
		if err != nil || len(data) == 0 && !first {
			return err
		}
		if err := send(&medrelv1.FileChunk{Path: path, Data: data}); err != nil {
			return err
		}
	}
}

// SendFiles sends files of a folder, by their paths in it.
func SendFiles(dir string, paths []string, send func(*medrelv1.FileChunk) error) error {
	for _, path := range paths {
		file, err := os.Open(filepath.Join(dir, path))
		if err != nil {
			return err
		}
		if err := errors.Join(Send(path, file, send), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// List returns the paths of the files in dir that entries name or hold, in order.
// As a corpus's reader does, it follows links and leaves out hidden files in a folder.
func List(dir string, entries ...string) ([]string, error) {
	var paths []string
	for _, entry := range entries {
		entry = path.Clean(entry)
		info, err := os.Stat(filepath.Join(dir, entry))
		if err != nil {
			return nil, err
		}
		if info.Mode().IsRegular() {
			paths = append(paths, entry)
			continue
		}
		if !info.IsDir() {
			return nil, fmt.Errorf("%s is not a regular file", filepath.Join(dir, entry))
		}
		children, err := os.ReadDir(filepath.Join(dir, entry))
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			if strings.HasPrefix(child.Name(), ".") {
				continue
			}
			inside, err := List(dir, path.Join(entry, child.Name()))
			if err != nil {
				return nil, err
			}
			paths = append(paths, inside...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
