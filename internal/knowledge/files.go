package knowledge

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/transfer"
)

// Limit is the most that one import may hold, both as it is sent and when unpacked.
var Limit = transfer.Limit{Files: 1000, Bytes: 16 << 30}

var errUnknownFormat = errors.New("it is no file of CTD, MeSH, SIDER or MEDI that medrel reads, or lacks one of its columns: see docs/knowledge.md")

// File is a file to import.
type File struct {
	// Name is its own, after that of its folder if a folder was named in its place.
	Name string
	Path string
}

// Files returns the files that some paths name or hold, each once and under a name of its own.
func Files(paths ...string) (files []File, err error) {
	listed, taken := map[string]bool{}, map[string]bool{}
	for _, given := range paths {
		absolute, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		dir, entry := filepath.Split(absolute)
		names, err := transfer.List(dir, entry)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			file := File{name, filepath.Join(dir, name)}
			if listed[file.Path] {
				continue
			}
			for n := 2; taken[file.Name]; n++ {
				file.Name = fmt.Sprintf("%s (%d)", name, n)
			}
			files, listed[file.Path], taken[file.Name] = append(files, file), true, true
		}
	}
	return files, nil
}

// Import is files that were read, and are yet to be joined.
type Import struct {
	sources map[string]*source
	notices []string
	// left is what Limit still allows.
	left transfer.Limit
}

// Read tells each file's format by its content, and reads it. It may be gzipped, or
// a zip archive. A file of no known format is an error, unless it is in a folder or an archive.
func Read(ctx context.Context, files []File) (*Import, error) {
	in := &Import{sources: map[string]*source{}, left: Limit}
	byOwnName := func(a, b File) int { return strings.Compare(path.Base(a.Name), path.Base(b.Name)) }
	for _, file := range slices.SortedStableFunc(slices.Values(files), byOwnName) {
		if err := in.readFile(ctx, file); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	if len(in.sources) == 0 {
		return nil, fault.InvalidRequest.Errorf("there is no file of CTD, MeSH, SIDER or MEDI that medrel reads: see docs/knowledge.md")
	}
	return in, nil
}

func (in *Import) readFile(ctx context.Context, file File) error {
	archive, err := zip.OpenReader(file.Path)
	if err != nil {
		return in.readEntry(ctx, file.Name, func() (io.ReadCloser, error) { return openUnzipped(file.Path) })
	}
	defer archive.Close()
	for _, entry := range archive.File {
		if !entry.FileInfo().IsDir() {
			if err := in.readEntry(ctx, file.Name+"/"+entry.Name, entry.Open); err != nil {
				return err
			}
		}
	}
	return nil
}

// openUnzipped opens a file that could not be opened as a zip archive, unless it begins as one.
func openUnzipped(name string) (io.ReadCloser, error) {
	const zipMagic = "PK\x03\x04"
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	start := make([]byte, len(zipMagic))
	if _, err := file.ReadAt(start, 0); err == nil && string(start) == zipMagic {
		return nil, errors.Join(io.ErrUnexpectedEOF, file.Close())
	}
	return file, nil
}

func (in *Import) readEntry(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	if in.left.Files--; in.left.Files < 0 {
		return fault.LimitExceeded.Errorf("there are more than %d files, with those in archives, which is the limit", Limit.Files)
	}
	content, err := open()
	if err == nil {
		defer content.Close()
		name = strings.ToValidUTF8(name, "?")
		err = in.read(ctx, path.Base(name), content)
	}
	switch {
	case errors.Is(err, errUnknownFormat) && strings.Contains(name, "/"):
		in.notices = append(in.notices, name+" is passed over: it is of no format that medrel reads")
	case errors.Is(err, fault.LimitExceeded):
		return fault.LimitExceeded.Errorf("%s: %v", name, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.InvalidRequest.Errorf("%s is cut short: download it again", name)
	case err != nil:
		return fault.InvalidRequest.Errorf("%s: %v", name, err)
	}
	return nil
}

// Only a file whose lines end in CR alone has them changed, since in another a CR may lie inside a cell.
var firstLineEndsInCR = regexp.MustCompile(`^[^\r\n]*\r[^\n]`)

func crToLF(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

// startBytes is how much of a file is searched for its header.
const startBytes = 64 << 10

func (in *Import) read(ctx context.Context, name string, content io.Reader) (err error) {
	raw := bufio.NewReader(content)
	content = raw
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		if content, err = gzip.NewReader(raw); err != nil {
			return err
		}
	}
	text := bufio.NewReaderSize(transform.NewReader(&bounded{ctx, content, &in.left.Bytes}, unicode.BOMOverride(unicode.UTF8.NewDecoder())), startBytes)
	start, err := text.Peek(startBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	opening, content := string(start), text
	if firstLineEndsInCR.MatchString(opening) {
		opening, content = strings.Map(crToLF, opening), transform.NewReader(text, runes.Map(crToLF))
	}
	format, readAll := recogniseXML(opening)
	if format == "" {
		format, readAll = recogniseTable(opening)
	}
	if format == "" {
		return errUnknownFormat
	}
	if in.sources[format] == nil {
		in.sources[format] = newSource(format)
	}
	s := in.sources[format]
	s.files = append(s.files, name)
	before := s.rows
	if err := readAll(s, &rowByRow{from: content, source: s}); err != nil || s.rows > before {
		return err
	}
	return errors.New("it has a header, but no rows")
}
