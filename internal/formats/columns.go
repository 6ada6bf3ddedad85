package formats

import (
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

const (
	textRole = "text"
	emptyRow = "the row has no text"
)

// usualColumns are the names under which each role is found without being told, best first.
var usualColumns = map[string][]string{
	textRole:    {"text"},
	"id":        {"id", "documentid", "docid", "noteid", "pmid"},
	"patient":   {"patient", "patientid", "subjectid"},
	"encounter": {"encounter", "encounterid"},
	"date":      {"date"},
	"version":   {"version"},
}

// ColumnRoles returns what a column of CSV, TSV or JSON lines can hold.
func ColumnRoles() []string {
	return []string{textRole, "id", "patient", "encounter", "date", "version"}
}

var columnNoise = strings.NewReplacer(" ", "", "_", "", "-", "", "\u00a0", "")

// columnKey makes "Note ID", "note_id" and "noteId" one name.
func columnKey(name string) string {
	return strings.ToLower(columnNoise.Replace(strings.TrimSpace(name)))
}

// columns has the place of each role that a row has.
type columns map[string]int

var errNoTextColumn = fault.InvalidRequest.Errorf(`has no column named "text"; name the one that holds it with --text-column`)

func findColumns(header []string, named map[string]string) (columns, error) {
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = columnKey(name)
	}
	found := columns{}
	for _, role := range ColumnRoles() {
		names := usualColumns[role]
		if named[role] != "" {
			names = []string{columnKey(named[role])}
		}
		at := -1
		for i := 0; i < len(names) && at < 0; i++ {
			at = slices.Index(keys, names[i])
		}
		switch {
		case at >= 0 && slices.Contains(keys[at+1:], keys[at]):
			return found, fault.InvalidRequest.Errorf("has two columns named %q; rename one", keys[at])
		case at >= 0:
			found[role] = at
		case named[role] != "":
			return found, fault.InvalidRequest.Errorf("has no column named %.100q", named[role])
		case role == textRole:
			return found, errNoTextColumn
		}
	}
	return found, nil
}

func (c columns) document(cells []string) *medrelv1.Document {
	cell := func(role string) string {
		if at, ok := c[role]; ok {
			return strings.TrimSpace(cells[at])
		}
		return ""
	}
	doc := &medrelv1.Document{Id: cell("id"), Text: cells[c[textRole]]}
	if patient, encounter, date, version := cell("patient"), cell("encounter"), cell("date"), cell("version"); patient+encounter+date+version != "" {
		doc.Source = &medrelv1.Source{Patient: patient, Encounter: encounter, Date: date, Version: version}
	}
	return doc
}
