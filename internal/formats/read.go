// Package formats reads documents from files and writes results to them.
//
// A format has a file of its own and one row in inputFormats or outputFormats.
package formats

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// ReadOptions say how to read. The zero value suits nearly every file.
type ReadOptions struct {
	// From is one of InputFormats. If it is empty, the content decides.
	From string
	// Encoding names the encoding of a file with no byte-order mark, such as
	// "windows-1252". The default is the one that the file declares, or UTF-8.
	Encoding string
	// Columns has, for some of ColumnRoles, the name of the column that holds it.
	Columns map[string]string
	// Source has the system, patient, encounter and date of documents that state none.
	Source *medrelv1.Source
	// TextOptional is for scoring, which needs only annotations: a document may
	// lack its text, and no file is taken for plain text.
	TextOptional bool

	inArchive bool
	// room is how many more bytes may be unpacked, if there is a limit.
	room *int64
}

// documents yields each document or, in its place, why it could not be read.
type documents = iter.Seq2[*medrelv1.Document, error]

type inputFormat struct {
	name string
	// matches tells the format by the first bytes of a file's text.
	matches func(head []byte) bool
	read    func(*source) documents
	// extensions tell it where the content looks like prose.
	extensions []string
}

// inputFormats are tried in order. One JSON reader takes every kind of record.
var inputFormats = []inputFormat{
	{"i2b2", hasRoot(i2b2Root), one(readI2B2), nil},
	{"xmi", hasRoot("XMI"), one(readXMI), nil},
	{"bioc", hasRoot("collection"), readBioC, []string{".xml"}},
	{"pubmed", hasRoot("PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle"), readPubMed, nil},
	{"html", isHTML, one(readHTML), []string{".html", ".htm", ".xhtml"}},
	{"jsonl", jsonStart.Match, readJSON, []string{".json", ".jsonl", ".ndjson"}},
	{"fhir", jsonStart.Match, readJSON, nil},
	{"hl7", hl7Start.Match, readHL7, []string{".hl7"}},
	{"pubtator", isPubTator, readPubTator, []string{".pubtator"}},
	{"csv", hasTextColumn, readRows(",;\t|"), []string{".csv"}},
	{"tsv", hasTextColumn, readRows("\t,;|"), []string{".tsv"}},
	{"abstracts", isAbstracts, readAbstracts, nil},
	{"brat", isBrat, one(readBrat), []string{".ann"}},
	{"text", isProse, one(readPlainText), nil},
}

// InputFormats returns the values that ReadOptions.From may have.
func InputFormats() []string {
	names := make([]string, len(inputFormats))
	for i, format := range inputFormats {
		names[i] = format.name
	}
	return names
}

// Read yields the documents in r, holding one at a time. A bad document yields an
// error in its place, one that is left out yields a *SkippedError, and reading goes on.
// Errors begin with name, and never quote
// a document's text.
func Read(r io.Reader, name string, opts ReadOptions) iter.Seq2[*medrelv1.Document, error] {
	return func(yield func(*medrelv1.Document, error) bool) {
		if err := opts.check(); err != nil {
			yield(nil, err)
			return
		}
		readFile(r, name, opts, nil)(yield)
	}
}

// readFile reads one file. The files beside it are opened with open, if there are any.
func readFile(r io.Reader, name string, opts ReadOptions, open opener) documents {
	src, err := newSource(r, name, opts)
	if err != nil {
		return only(nil, err)
	}
	if src.archive != nil {
		return readArchive(src)
	}
	src.open = open
	format, err := chooseFormat(src)
	if err != nil {
		return only(nil, err)
	}
	return src.completed(format.read(src))
}

func only(doc *medrelv1.Document, err error) documents {
	return func(yield func(*medrelv1.Document, error) bool) { yield(doc, err) }
}

// one makes a format of a function that reads a file as one document.
func one(read func(*source) (*medrelv1.Document, error)) func(*source) documents {
	return func(src *source) documents {
		src.single = true
		return only(read(src))
	}
}

func (o ReadOptions) check() error {
	if o.From != "" && !slices.Contains(InputFormats(), strings.ToLower(o.From)) {
		return fault.InvalidRequest.Errorf("unknown input format %q; use one of %s", o.From, strings.Join(InputFormats(), ", "))
	}
	for role, name := range o.Columns {
		if name != "" && columnKey(name) == "" { // which would match a column with no name
			return fault.InvalidRequest.Errorf("%.40q is not the name of a column", name)
		}
		if !slices.Contains(ColumnRoles(), role) {
			return fault.InvalidRequest.Errorf("no column holds %.40q; use one of %s", role, strings.Join(ColumnRoles(), ", "))
		}
	}
	_, err := encodingNamed(o.Encoding)
	return err
}

func chooseFormat(src *source) (inputFormat, error) {
	head, err := src.head()
	if err != nil {
		return inputFormat{}, err
	}
	name := strings.ToLower(src.opts.From)
	if name == "" {
		_, extension := splitName(src.name)
		found := slices.IndexFunc(inputFormats, func(f inputFormat) bool { return f.matches(head) })
		if found < 0 {
			return inputFormat{}, src.refuse(fault.InvalidRequest, 0, "", whyUnread(head))
		}
		byName := slices.IndexFunc(inputFormats, func(f inputFormat) bool { return slices.Contains(f.extensions, extension) })
		switch name = inputFormats[found].name; {
		case name == "abstracts" && len(src.opts.Columns) > 0:
			name = "csv"
		case name != "text":
		case src.opts.TextOptional && extension != ".ann":
			name = "pubtator"
		case byName >= 0:
			name = inputFormats[byName].name
		case src.opts.Columns[textRole] != "":
			name = "csv"
		case extension == "" && buriedRecords.Match(head):
			return inputFormat{}, src.refuse(fault.InvalidRequest, 0, "", recordsOrProse)
		}
	}
	return inputFormats[slices.Index(InputFormats(), name)], nil
}

// fileError names the file in an error of the system or of gzip.
func fileError(name string, err error) error {
	if _, known := errors.AsType[*fault.Error](err); known {
		return err
	}
	return fmt.Errorf("%s: cannot be read: %w", printable(name), withoutPath(err))
}
