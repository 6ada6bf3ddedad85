package formats

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

const (
	// headBytes is how much of a file its format is told by.
	headBytes = 4096
	// textBytes is the most bytes that a text within the limit can have.
	textBytes = limits.Characters * utf8.UTFMax

	misfitBytes = "has bytes that do not fit the encoding; save the file as UTF-8, or name its encoding with --encoding"
)

var textTooLong = fmt.Sprintf("the text is over the limit of %d characters; split it into smaller documents", limits.Characters)

// source is a file as UTF-8. Bytes that do not fit are left for a format to find
// with fits, so that they fail one document and not the file.
type source struct {
	*bufio.Reader
	name      string
	opts      ReadOptions
	converted bool // from another encoding, whose decoder marks bad bytes with U+FFFD
}

func (o ReadOptions) encoding() (encoding.Encoding, error) {
	if o.Encoding == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, fault.InvalidRequest.Errorf("unknown encoding %q; use a name such as utf-8, utf-16le, windows-1252 or gb18030", o.Encoding)
	}
	if named == unicode.UTF8 {
		return encoding.Nop, nil
	}
	return named, nil
}

func newSource(r io.Reader, name string, opts ReadOptions) (*source, error) {
	named, err := opts.encoding()
	if err != nil {
		return nil, err
	}
	raw := bufio.NewReader(r)
	mark, err := peek(raw, 3)
	if strings.HasPrefix(mark, "\x1f\x8b") {
		var unpacked *gzip.Reader
		if unpacked, err = gzip.NewReader(raw); err == nil {
			raw = bufio.NewReader(unpacked)
			mark, err = peek(raw, 3)
		}
	}
	if err != nil {
		return nil, fileError(name, err)
	}
	utf16 := strings.HasPrefix(mark, "\xff\xfe") || strings.HasPrefix(mark, "\xfe\xff")
	return &source{
		Reader:    bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(named.NewDecoder())), headBytes),
		name:      name,
		opts:      opts,
		converted: utf16 || named != encoding.Nop && mark != "\ufeff",
	}, nil
}

// peek returns the next n bytes, or fewer at the end of the file.
func peek(r *bufio.Reader, n int) (string, error) {
	next, err := r.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(next), err
}

// head returns the start of the text. An error further on is left for the format
// to meet, after the documents before it.
func (s *source) head() ([]byte, error) {
	head, err := peek(s.Reader, headBytes)
	if head == "" && err != nil {
		return nil, fileError(s.name, err)
	}
	return []byte(head), nil
}

// fits reports whether all the bytes behind text belonged to the file's encoding.
func (s *source) fits(text []byte) bool {
	return utf8.Valid(text) && (!s.converted || !bytes.Contains(text, []byte("\ufffd")))
}

// refuse returns an error that says where its cause lies. The line may be 0 and
// the id empty.
func (s *source) refuse(reason fault.Reason, line int, id, cause string) error {
	where := s.name
	if line > 0 {
		where += fmt.Sprintf(", line %d", line)
	}
	if id != "" {
		where += ", document " + id
	}
	return reason.Errorf("%s: %s", printable(where), cause)
}
