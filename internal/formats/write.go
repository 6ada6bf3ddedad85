package formats

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// Writer writes documents, one at a time.
type Writer interface {
	// Write puts out the result for doc or, if result is nil, doc's own annotations,
	// before it returns. After a *fault.Error, which is about this document alone,
	// the Writer can go on.
	Write(doc *medrelv1.Document, result *medrelv1.ExtractResponse) error
	// Omitted says in a sentence what the format could not hold so far, or is empty.
	Omitted() string
	// Close ends the output, and leaves the io.Writer open.
	Close() error
}

// outputFormat writes to a buffer, which keeps the first write error for Flush.
type outputFormat struct {
	name  string
	write func(*output, *medrelv1.Document, *medrelv1.ExtractResponse) error
	// opening and closing stand around all the documents.
	opening, closing string
	// extension is set if a file holds one document.
	extension    string
	needsResults bool
	holdsNotices bool
}

var outputFormats = []outputFormat{
	{name: "table", write: writeTable, needsResults: true, holdsNotices: true},
	{name: "jsonl", write: writeJSONLine, holdsNotices: true},
	{name: "pubtator", write: annotations(writePubTator, holdsRelations|holdsConcepts|holdsProbabilities|holdsParts)},
	{name: "bioc", write: annotations(writeBioC, ^feature(0)), opening: biocOpening, closing: biocClosing},
	{name: "brat", write: annotations(writeBrat, holdsConcepts|holdsFragments|holdsEvents|holdsAssertions), extension: ".ann"},
	{name: "i2b2", write: annotations(writeI2B2, holdsAssertions), extension: ".xml"},
	{name: "fhir", write: writeFHIR, needsResults: true},
}

// OutputFormats returns the formats that NewWriter takes.
func OutputFormats() []string { return formatNames(func(outputFormat) bool { return true }) }

// AnnotationFormats returns those of OutputFormats that can be written without a result.
func AnnotationFormats() []string {
	return formatNames(func(f outputFormat) bool { return !f.needsResults })
}

// HoldsNotices reports whether a format shows a result's notices.
func HoldsNotices(format string) bool {
	found, _ := outputNamed(format) // an unknown one holds nothing
	return found.holdsNotices
}

func formatNames(wanted func(outputFormat) bool) (names []string) {
	for _, format := range outputFormats {
		if wanted(format) {
			names = append(names, format.name)
		}
	}
	return names
}

func outputNamed(name string) (outputFormat, error) {
	at := slices.Index(OutputFormats(), strings.ToLower(name))
	if at < 0 {
		return outputFormat{}, fault.InvalidRequest.Errorf("unknown output format %q; use one of %s", name, strings.Join(OutputFormats(), ", "))
	}
	return outputFormats[at], nil
}

// NewWriter returns a Writer of one of OutputFormats. In brat and i2b2 it takes
// one document only, and of brat it writes the .ann file.
func NewWriter(w io.Writer, format string) (Writer, error) {
	known, err := outputNamed(format)
	if err != nil {
		return nil, err
	}
	return newOutput(w, known), nil
}

func newOutput(w io.Writer, format outputFormat) *output {
	out := &output{buffer: bufio.NewWriterSize(w, 16<<10), format: format, omitted: map[string]int{}}
	out.put(format.opening)
	return out
}

type output struct {
	buffer  *bufio.Writer
	format  outputFormat
	written int // documents
	omitted map[string]int
	// toFolder says that each document has a file of its own.
	toFolder bool
}

func (o *output) Write(doc *medrelv1.Document, result *medrelv1.ExtractResponse) error {
	if result == nil && o.format.needsResults {
		return fmt.Errorf("%s states a model's findings; use one of %s", o.format.name, strings.Join(AnnotationFormats(), ", "))
	}
	if result.GetSkipped() && !o.format.needsResults {
		return nil
	}
	if o.written > 0 && o.format.extension != "" && !o.toFolder {
		return fmt.Errorf("%s has a file for each document; name a folder for them with --out", o.format.name)
	}
	if err := o.format.write(o, doc, result); err != nil {
		return err
	}
	o.written++
	return o.buffer.Flush()
}

func (o *output) omit(what string, count int) {
	if count > 0 {
		o.omitted[what] += count
	}
}

func (o *output) Omitted() string {
	var counts []string
	for _, what := range slices.Sorted(maps.Keys(o.omitted)) {
		counts = append(counts, fmt.Sprintf("%s (%d)", what, o.omitted[what]))
	}
	if counts == nil {
		return ""
	}
	return fmt.Sprintf("left out, as %s cannot hold them: %s; jsonl holds everything", o.format.name, strings.Join(counts, ", "))
}

func (o *output) Close() error {
	o.put(o.format.closing)
	return o.buffer.Flush()
}

func (o *output) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(o.buffer, format, args...)
}

func (o *output) put(parts ...string) {
	for _, part := range parts {
		_, _ = o.buffer.WriteString(part)
	}
}

// row writes columns with a separator between them, and ends the line.
func (o *output) row(separator string, columns ...string) {
	for i, column := range columns {
		if i > 0 {
			o.put(separator)
		}
		o.put(printable(column))
	}
	o.put("\n")
}

// documentID is the id of doc or, if it has none, its place in the output.
func (o *output) documentID(doc *medrelv1.Document) string {
	if doc.GetId() == "" {
		return fmt.Sprintf("document-%d", o.written+1)
	}
	return doc.GetId()
}

func number(n int32) string { return strconv.Itoa(int(n)) }
