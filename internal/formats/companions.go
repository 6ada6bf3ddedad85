package formats

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// opener opens a file beside the one that is being read, by its path.
type opener func(path string) (io.ReadCloser, error)

// splitName cuts off a file's extension, in lower case, and any ".gz" after it.
func splitName(name string) (stem, extension string) {
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	extension = filepath.Ext(name)
	return name[:len(name)-len(extension)], strings.ToLower(extension)
}

// spellings are the names that a file with this stem and extension may have.
func spellings(stem, extension string) []string {
	return []string{stem + extension, stem + strings.ToUpper(extension), stem + extension + ".gz"}
}

// isClutter reports whether a name in a folder is one that never holds documents.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"__MACOSX", "annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"}, name)
}

// isCompanion reports whether a file's document is read through another file that
// exists: the text of a brat pair, or the i2b2 release's copies of each XML file.
func (o ReadOptions) isCompanion(name string, exists func(name string) bool) bool {
	stem, extension := splitName(name)
	asBrat := o.From == "" || strings.EqualFold(o.From, "brat")
	switch extension {
	case ".ann":
		return !asBrat && slices.ContainsFunc(spellings(stem, ".txt"), exists)
	case ".txt", ".extent", ".tlink":
		return strings.HasSuffix(stem, ".xml") && exists(stem) ||
			extension == ".txt" && asBrat && slices.ContainsFunc(spellings(stem, ".ann"), exists)
	}
	return false
}

// beside reads the file that has this one's name and another extension. If there
// is none, the error is fs.ErrNotExist.
func (s *source) beside(extension string) (string, error) {
	if s.open == nil {
		return "", fs.ErrNotExist
	}
	stem, _ := splitName(s.name)
	for _, name := range spellings(stem, extension) {
		file, err := s.open(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", fileError(name, err)
		}
		defer file.Close()
		other, err := newSource(file, name, s.opts)
		if err != nil {
			return "", err
		}
		if other.archive == nil {
			return other.all()
		}
	}
	return "", fs.ErrNotExist
}
