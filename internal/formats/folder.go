package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// NewFolderWriter returns a Writer that gives each document a file in dir, named
// for its id. It replaces no file, so that gold annotations are never lost to it.
func NewFolderWriter(dir, format string) (Writer, error) {
	known, err := outputNamed(format)
	if err != nil {
		return nil, err
	}
	if known.extension == "" {
		return nil, fmt.Errorf("--out is for %s; %s goes to standard output",
			strings.Join(formatNames(func(f outputFormat) bool { return f.extension != "" }), " and "), known.name)
	}
	f := &folder{dir: dir}
	f.output = newOutput(&f.content, known)
	f.toFolder = true
	return f, os.MkdirAll(dir, 0o700)
}

type folder struct {
	*output
	dir     string
	content bytes.Buffer
}

func (f *folder) Write(doc *medrelv1.Document, result *medrelv1.ExtractResponse) error {
	stem := filepath.Join(f.dir, fileStem(f.documentID(doc)))
	f.content.Reset()
	if err := f.output.Write(doc, result); err != nil || result.GetSkipped() {
		return err
	}
	type file struct {
		path    string
		content []byte
	}
	files := []file{{stem + f.format.extension, f.content.Bytes()}}
	if f.format.extension == ".ann" {
		files = append(files, file{stem + ".txt", []byte(doc.GetText())})
	}
	var missing []file
	for _, one := range files {
		switch there, err := os.ReadFile(one.path); {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, one)
		case err != nil:
			return err
		case !bytes.Equal(there, one.content):
			return fault.InvalidRequest.Errorf("%s exists and differs; name an empty folder, and give each document an id of its own", printable(one.path))
		}
	}
	for _, one := range missing {
		if err := renameio.WriteFile(one.path, one.content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// fileStem makes a file's name of an id. A note that is named by its path gives its own name.
func fileStem(id string) string {
	if stem, extension := splitName(filepath.Base(id)); slices.Contains([]string{".txt", ".html", ".htm"}, extension) && stem != "" {
		id = stem
	}
	id = strings.Map(func(r rune) rune {
		if isControl(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, id)
	if id[0] == '.' { // which would hide it
		id = "_" + id[1:]
	}
	const longest = 200 // bytes, with room for an extension and a temporary name
	return strings.ToValidUTF8(id[:min(len(id), longest)], "")
}
