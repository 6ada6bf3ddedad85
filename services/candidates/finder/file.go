package finder

import (
	"fmt"
	"strings"
)

const (
	header     = "medrel names 1"
	lineFormat = "%q\t%q\t%.3g\n"
)

// Marshal writes a header line, then one sorted line for each name: its type and
// the name in quotes, and its probability. A name that begins with a tab is a suffix.
func (f *Finder) Marshal() []byte {
	out := []byte(header + "\n")
	for _, e := range f.entries {
		out = fmt.Appendf(out, lineFormat, e.entityType, e.name, e.probability)
	}
	return out
}

// Parse reads what Marshal wrote.
func Parse(data []byte) (*Finder, error) {
	body, ok := strings.CutPrefix(string(data), header+"\n")
	if !ok {
		return nil, fmt.Errorf("the list of names does not begin with the line %q", header)
	}
	var entries []*entry
	for line := range strings.Lines(body) {
		e := &entry{}
		_, err := fmt.Sscanf(line, "%q\t%q\t%g\n", &e.entityType, &e.name, &e.probability)
		if inRange := e.probability > 0 && e.probability <= 1; err != nil || !inRange || e.entityType == "" {
			return nil, fmt.Errorf("line %d of the list of names is not a quoted type and name, and a probability, with tabs between", len(entries)+2)
		}
		entries = append(entries, e)
	}
	return newFinder(entries), nil
}
