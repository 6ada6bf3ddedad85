package formats

import (
	"bufio"
	"bytes"
	"strings"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// abstractColumns are those of the TCM corpus's literature.
var abstractColumns = []string{"ID", "Title", "Abstract"}

// isAbstracts is true of a first line with abstractColumns, and no text column.
func isAbstracts(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	header, _, err := newNamedTable(&source{Reader: bufio.NewReader(bytes.NewReader(first))}).findHeader(abstractColumns)
	_, noText := findColumns(header, nil)
	return err == nil && noText != nil
}

func readAbstracts(src *source) documents {
	return func(yield func(*medrelv1.Document, error) bool) {
		empty := true
		for cells, err := range newNamedTable(src).rows(abstractColumns) {
			var doc *medrelv1.Document
			if empty = false; err == nil {
				doc, err = abstract(cells[0], cells[1], cells[2])
			}
			if !yield(doc, err) {
				return
			}
		}
		if empty {
			yield(nil, skip(nil, noDocuments))
		}
	}
}

func abstract(id, title, body string) (*medrelv1.Document, error) {
	doc := &medrelv1.Document{Id: id, Text: strings.TrimSpace(title + " " + body), TitleEnd: int32(utf8.RuneCountInString(title))}
	if doc.GetText() == "" {
		return nil, skip(doc, emptyRow)
	}
	return doc, nil
}
