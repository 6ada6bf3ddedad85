package formats

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// Writer writes results, one document at a time.
type Writer interface {
	// Write puts out the result for doc before it returns.
	Write(doc *medrelv1.Document, result *medrelv1.ExtractResponse) error
	// Omitted is how many relations the format could not hold so far: in
	// PubTator, those with an entity that has no concept id.
	Omitted() int
	// Close ends the output, and leaves the io.Writer open.
	Close() error
}

// outputFormats write to a buffer, which keeps the first write error for Flush.
var outputFormats = []struct {
	name  string
	write func(*output, *medrelv1.Document, *medrelv1.ExtractResponse) error
}{
	{"table", writeTable},
	{"jsonl", writeJSONLine},
	{"pubtator", writePubTator},
}

// OutputFormats returns the formats that NewWriter takes.
func OutputFormats() []string {
	names := make([]string, len(outputFormats))
	for i, format := range outputFormats {
		names[i] = format.name
	}
	return names
}

// NewWriter returns a Writer of one of OutputFormats.
func NewWriter(w io.Writer, format string) (Writer, error) {
	for _, known := range outputFormats {
		if strings.EqualFold(known.name, format) {
			return &output{buffer: bufio.NewWriterSize(w, 64<<10), write: known.write}, nil
		}
	}
	return nil, fault.InvalidRequest.Errorf("unknown output format %q; use one of %s", format, strings.Join(OutputFormats(), ", "))
}

type output struct {
	buffer  *bufio.Writer
	write   func(*output, *medrelv1.Document, *medrelv1.ExtractResponse) error
	written int // documents
	omitted int
}

func (o *output) Write(doc *medrelv1.Document, result *medrelv1.ExtractResponse) error {
	if err := o.write(o, doc, result); err != nil {
		return err
	}
	o.written++
	return o.buffer.Flush()
}

func (o *output) Omitted() int { return o.omitted }

func (o *output) Close() error { return o.buffer.Flush() }

func (o *output) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(o.buffer, format, args...)
}

// row writes columns with a separator between them, and ends the line.
func (o *output) row(separator string, columns ...string) {
	for i, column := range columns {
		if i > 0 {
			_, _ = o.buffer.WriteString(separator)
		}
		_, _ = o.buffer.WriteString(printable(column))
	}
	_ = o.buffer.WriteByte('\n')
}

// documentID is the id of doc or, if it has none, its place in the output.
func (o *output) documentID(doc *medrelv1.Document) string {
	if doc.GetId() == "" {
		return fmt.Sprintf("document-%d", o.written+1)
	}
	return doc.GetId()
}
