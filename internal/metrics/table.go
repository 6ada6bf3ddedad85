package metrics

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Table is rows of cells: a name, then figures. An empty row leaves a gap.
type Table [][]string

// Add appends a row. It shows fractions to four places, and escapes what could command a terminal.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if fraction, ok := cell.(float64); ok {
			row[i] = fmt.Sprintf("%.4f", fraction)
		} else if row[i] = fmt.Sprint(cell); strings.ContainsFunc(row[i], func(r rune) bool { return !strconv.IsGraphic(r) }) {
			row[i] = strconv.QuoteToGraphic(row[i])
		}
	}
	*t = append(*t, row)
}

func (t Table) String() string {
	widths := map[int]int{}
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell), 6)
		}
	}
	var text strings.Builder
	for _, row := range t {
		for i, cell := range row {
			if i == 0 {
				text.WriteString(runewidth.FillRight(cell, widths[i]))
			} else {
				text.WriteString(runewidth.FillLeft(cell, widths[i]+2))
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}
