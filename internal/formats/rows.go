package formats

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// headerLines is how many lines are searched for the header, which may stand under a title.
const headerLines = 20

// textHeader is a first line of short names, one of them "text". Prose has spaces after its commas.
var textHeader = regexp.MustCompile(`(?i)^\s*(sep=.\s+)?(("?[\w.-]{0,40}"?[,;\t])+"?text"?([,;\t]"?[\w.-]{0,40}"?)*|"?text"?([,;\t]"?[\w.-]{1,40}"?)+[,;\t]*)[\r\n]`)

// idHeader may have such spaces, and may stand on any line, since no prose has an id and then "text".
const idHeader = `(?i)"?(\w{1,40}_)?id"? *([,;\t] *"?[\w.-]{1,40}"? *)*[,;\t] *"?text"? *([,;\t] *"?[\w.-]{0,40}"? *)*[\r\n]`

var idHeaderFirst = regexp.MustCompile(`^\s*` + idHeader)

func hasTextColumn(head []byte) bool { return textHeader.Match(head) || idHeaderFirst.Match(head) }

// rowReader splits CSV as spreadsheets do. encoding/csv either refuses the inch
// mark in `a 2" wound` or, told to be lazy, lets an open quote swallow the rows after it.
type rowReader struct {
	lines     lineReader
	delimiter byte
	// first is the line on which the last row began.
	first int
	cell  []byte
}

var (
	errQuote   = fault.InvalidRequest.Errorf(`a quoted value is not closed where its column ends; write a quote inside one as ""`)
	errLong    = fault.LimitExceeded.Errorf("%s", textTooLong)
	errLongRow = fault.LimitExceeded.Errorf("%s", recordTooLong)
)

// failsOneRow reports whether the rows after an error can still be read.
func failsOneRow(err error) bool {
	return slices.Contains([]error{errQuote, errLong, errLongRow, errItems}, err)
}

// split returns the cells of the row that begins on the current line. If it may
// go on, a quoted value takes in further lines.
func (r *rowReader) split(mayGoOn bool) (cells []string, err error) {
	r.first = r.lines.number
	// A row past a limit is read to its end, so that its lines are not taken for rows.
	var overrun error
	size := 0
	for rest, more := bytes.TrimRight(r.lines.text, "\x1a"), true; more; {
		if r.lines.tooLong {
			return nil, errLong
		}
		var cell []byte
		if inside, quoted := bytes.CutPrefix(bytes.TrimLeft(rest, " "), []byte(`"`)); quoted {
			if rest, err = r.unquote(inside, mayGoOn); err != nil {
				return nil, err
			}
			if cell, rest, more = bytes.Cut(rest, []byte{r.delimiter}); len(bytes.TrimSpace(cell)) > 0 {
				return nil, errQuote
			}
			cell = r.cell
		} else {
			cell, rest, more = bytes.Cut(rest, []byte{r.delimiter})
		}
		switch size += len(cell); {
		case size > recordBytes:
			overrun = errLongRow
		case len(cells) == mostItems:
			overrun = errItems
		default:
			cells = append(cells, string(cell))
		}
	}
	if overrun != nil {
		return nil, overrun
	}
	return cells, nil
}

// unquote reads a quoted value into r.cell, and returns the rest of its last line.
func (r *rowReader) unquote(rest []byte, mayGoOn bool) ([]byte, error) {
	for r.cell = r.cell[:0]; ; {
		part, after, closed := bytes.Cut(rest, []byte(`"`))
		if len(r.cell) <= textBytes { // a longer one is read to its end, so that its lines are not taken for rows
			r.cell = append(r.cell, part...)
		}
		switch {
		case closed && bytes.HasPrefix(after, []byte(`"`)):
			r.cell, rest = append(r.cell[:min(len(r.cell), textBytes+1)], '"'), after[1:]
		case r.lines.tooLong || closed && len(r.cell) > textBytes:
			return nil, errLong
		case closed:
			return after, nil
		case !mayGoOn:
			return nil, errQuote
		default:
			if err := r.lines.next(); errors.Is(err, io.EOF) {
				return nil, errQuote
			} else if err != nil {
				return nil, err
			}
			r.cell, rest = append(r.cell[:min(len(r.cell), textBytes+1)], '\n'), r.lines.text
		}
	}
}

// header finds the line, and the delimiter, that give the most columns with a text column among them.
func (r *rowReader) header(delimiters string, named map[string]string) (names []string, found columns, err error) {
	_, missing := findColumns(nil, named)
	for r.lines.number < headerLines && names == nil {
		if err := r.lines.next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		best := delimiters[0]
		for _, r.delimiter = range []byte(delimiters) {
			cells, _ := r.split(false) // a line that does not split is no header
			if places, problem := findColumns(cells, named); len(cells) > len(names) && (problem == nil || problem.Error() != missing.Error()) {
				names, found, err, best = cells, places, problem, r.delimiter
			}
		}
		r.delimiter = best
	}
	if names == nil {
		err = missing
	}
	return names, found, err
}

// readRows returns a reader of files that have one of some delimiters, likeliest first.
func readRows(delimiters string) func(*source) documents {
	return func(src *source) documents {
		return func(yield func(*medrelv1.Document, error) bool) {
			r := &rowReader{lines: lineReader{in: src.Reader, limit: recordBytes}}
			header, columns, err := r.header(delimiters, src.opts.Columns)
			if err != nil {
				yield(nil, fileError(src.name, src.locate(err, 0, "")))
				return
			}
			for empty, width := true, widthOf(header); ; {
				var cells []string
				if err = r.lines.next(); err == nil {
					cells, err = r.split(true)
				}
				switch {
				case errors.Is(err, io.EOF):
					if empty {
						yield(nil, skip(nil, noDocuments))
					}
					return
				case err != nil && !failsOneRow(err):
					yield(nil, fileError(src.name, err))
					return
				case err == nil && (allBlank(cells) || slices.Equal(cells, header)): // joined files repeat it
					continue
				}
				var doc *medrelv1.Document
				if empty = false; err == nil {
					doc, err = rowDocument(src, width, columns, cells)
				}
				if !yield(doc, src.locate(err, r.first, "")) {
					return
				}
			}
		}
	}
}

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// widthOf leaves out the blank names that end a header.
func widthOf(header []string) int {
	width := len(header)
	for width > 0 && strings.TrimSpace(header[width-1]) == "" {
		width--
	}
	return width
}

// rowDocument refuses a row of another width than the header's, since its text may be cut at a delimiter or a line break.
func rowDocument(src *source, width int, places columns, cells []string) (*medrelv1.Document, error) {
	if len(cells) < width || !allBlank(cells[width:]) {
		return nil, fault.InvalidRequest.Errorf("the row has %d columns and the header %d; put a text that holds a delimiter or a line break in double quotes", len(cells), width)
	}
	for _, at := range places {
		if !src.fits(cells[at]) {
			return nil, fault.InvalidRequest.Errorf(misfitBytes)
		}
	}
	doc := places.document(cells)
	if strings.TrimSpace(doc.GetText()) == "" {
		return nil, skip(doc, emptyRow)
	}
	return doc, nil
}
