package knowledge

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// layout is one way in which a format's table is written. Columns are named as columnName gives them.
type layout struct {
	format string
	// needs is the columns that a header must have, if the table can have a header.
	needs []string
	// A table without a header has these columns, and a first row that matches shape when joined by tabs.
	columns []string
	shape   *regexp.Regexp
	add     func(*source, row) error
}

// row is a table's row. A column that the table or the row lacks is empty.
type row struct {
	columns map[string]int
	cells   []string
}

func (r row) has(column string) bool {
	_, has := r.columns[column]
	return has
}

func (r row) get(column string) string {
	if i, has := r.columns[column]; has && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

// list returns the values of a cell that joins them by "|".
func (r row) list(column string) []string {
	return strings.FieldsFunc(r.get(column), func(c rune) bool { return c == '|' })
}

func columnName(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

// table is how one file is to be read.
type table struct {
	*layout
	separator rune
	columns   map[string]int
	// preamble is the number of lines before the rows.
	preamble int
}

// holdsID tells a row from a title, or from a header of the user's own.
var holdsID = regexp.MustCompile(`(CID|[CD])\d+`)

// recogniseTable looks for the first line that is a header, which CTD writes as a comment, or a row of a known shape.
func recogniseTable(start string) (format string, read func(*source, io.Reader) error) {
	lines := strings.Split(start, "\n")
	for i, line := range lines {
		for _, separator := range "\t,;" {
			var cells []string
			_ = eachRow(strings.NewReader(line), separator, func(_ int, first []string) error {
				cells = first
				return nil
			})
			names := make([]string, len(cells))
			for j, cell := range cells {
				names[j], cells[j] = columnName(cell), strings.TrimSpace(cell)
			}
			for _, l := range layouts {
				if l.needs != nil && !slices.ContainsFunc(l.needs, func(column string) bool { return !slices.Contains(names, column) }) {
					return l.format, table{l, separator, positions(names), i + 1}.read
				}
				if l.shape != nil && l.shape.MatchString(strings.TrimRight(strings.Join(cells, "\t"), "\t")) {
					return l.format, table{l, separator, positions(l.columns), slices.IndexFunc(lines, holdsID.MatchString)}.read
				}
			}
		}
	}
	return "", nil
}

func positions(names []string) map[string]int {
	at := map[string]int{}
	for i, name := range slices.Backward(names) {
		if name != "" {
			at[name] = i
		}
	}
	return at
}

func (t table) read(s *source, text io.Reader) error {
	width := 0
	for _, i := range t.columns {
		width = max(width, i+1)
	}
	blank := func(cell string) bool { return strings.TrimSpace(cell) == "" }
	swallowedRows := func(cell string) bool {
		_, later, _ := strings.Cut(cell, "\n")
		return strings.ContainsRune(later, t.separator)
	}
	return eachRow(text, t.separator, func(line int, cells []string) error {
		if slices.ContainsFunc(cells, swallowedRows) {
			return fmt.Errorf("line %d has a quote that is not closed there, so the rows after it would be lost", line)
		}
		for len(cells) > 0 && blank(cells[len(cells)-1]) {
			cells = cells[:len(cells)-1]
		}
		r := row{t.columns, cells}
		if line <= t.preamble || len(cells) == 0 || isComment(cells) || t.isHeader(r) {
			return nil
		}
		if len(cells) > width {
			return fmt.Errorf("line %d has %d columns, not %d: quote a cell that holds the separator", line, len(cells), width)
		}
		s.rows++
		if err := t.add(s, r); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		return nil
	})
}

// isComment leaves alone a name that begins with the mark.
func isComment(cells []string) bool {
	rest, marked := strings.CutPrefix(strings.TrimSpace(cells[0]), "#")
	return marked && (rest == "" || rest[0] == ' ' || len(cells) == 1)
}

// isHeader finds the header again, as in files that were put end to end.
func (t table) isHeader(r row) bool {
	return t.needs != nil && len(r.get(t.needs[0])) >= len(t.needs[0]) && columnName(r.get(t.needs[0])) == t.needs[0]
}

// eachRow splits at tabs itself, since CTD's TSV has quotes in it that are never closed.
func eachRow(text io.Reader, separator rune, take func(line int, cells []string) error) error {
	if separator == '\t' {
		lines := bufio.NewScanner(text)
		lines.Buffer(nil, 2*longestRow) // rowByRow refuses a long one first.
		for line := 1; lines.Scan(); line++ {
			cells := strings.Split(lines.Text(), "\t")
			for i, cell := range cells {
				if len(cell) >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
					cells[i] = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
				}
			}
			if err := take(line, cells); err != nil {
				return errors.Join(lines.Err(), err)
			}
		}
		return lines.Err()
	}
	records := csv.NewReader(text)
	records.Comma, records.FieldsPerRecord, records.LazyQuotes = separator, -1, true
	for {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		line, _ := records.FieldPos(0)
		if err := take(line, cells); err != nil {
			return err
		}
	}
}
