package formats

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// ReadPaths yields the documents of each file, folder or "-" (stdin) in turn; no
// paths means stdin. A folder is walked in name order, leaving out what begins
// with a dot. What cannot be read yields an error, and reading goes on.
func ReadPaths(paths []string, stdin io.Reader, opts ReadOptions) iter.Seq2[*medrelv1.Document, error] {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	return func(yield func(*medrelv1.Document, error) bool) {
		if err := opts.check(); err != nil {
			yield(nil, err)
			return
		}
		named := make(map[string]bool, len(paths))
		for _, path := range paths {
			named[path] = true
		}
		for _, path := range paths {
			w := walk{opts: opts, yield: yield}
			if opts.isCompanion(path, func(other string) bool { return named[other] }) {
				continue
			}
			if path == "-" {
				w.read(stdin, "stdin", nil)
			} else {
				w.visit(path, nil)
			}
			if !w.found {
				w.fail(path, errors.New("the folder holds no files"))
			}
			if w.stopped {
				return
			}
		}
	}
}

// ReadFile returns all the documents of a corpus, which is a file or a folder, or
// the first error in it.
func ReadFile(path string, opts ReadOptions) ([]*medrelv1.Document, error) {
	var corpus []*medrelv1.Document
	for doc, err := range ReadPaths([]string{path}, os.Stdin, opts) {
		if err != nil {
			return nil, err
		}
		corpus = append(corpus, doc)
	}
	return corpus, nil
}

type walk struct {
	opts           ReadOptions
	yield          func(*medrelv1.Document, error) bool
	found, stopped bool
}

// visit follows links; parents are the folders above path, to tell a loop by.
func (w *walk) visit(path string, parents []fs.FileInfo) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		w.fail(path, err)
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		// A link back to a folder that is being read.
	case info.IsDir():
		w.visitFolder(path, append(parents, info))
	case len(parents) > 0 && !info.Mode().IsRegular(): // opening a pipe would wait for ever
		w.fail(path, errors.New("not a regular file"))
	default:
		w.visitFile(path)
	}
}

func (w *walk) visitFolder(path string, parents []fs.FileInfo) {
	entries, err := os.ReadDir(path)
	if err != nil {
		w.fail(path, err)
	}
	holds := func(name string) bool {
		_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		return found
	}
	for _, entry := range entries {
		if !w.stopped && !isClutter(entry.Name()) && !w.opts.isCompanion(entry.Name(), holds) {
			w.visit(filepath.Join(path, entry.Name()), parents)
		}
	}
}

func (w *walk) visitFile(path string) {
	file, err := os.Open(path)
	if err != nil {
		w.fail(path, err)
		return
	}
	defer file.Close()
	w.read(file, path, func(path string) (io.ReadCloser, error) { return os.Open(path) })
}

func (w *walk) read(r io.Reader, name string, open opener) {
	w.found = true
	for doc, err := range readFile(r, name, w.opts, open) {
		if w.stopped = !w.yield(doc, err); w.stopped {
			return
		}
	}
}

func (w *walk) fail(path string, err error) {
	w.found = true
	w.stopped = !w.yield(nil, fileError(path, err))
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
