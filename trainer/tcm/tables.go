package tcm

import (
	"cmp"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
)

// The values of a table's column Label.
const (
	related   = "1"
	unrelated = "0"
	unknown   = "?"
)

// conceptID has the type in it, since each dictionary counts from 1.
func conceptID(entityType, id string) string { return entityType + ":" + id }

// readDictionary also notes each concept's name in names.
func (c *Corpus) readDictionary(path, entityType string, names map[string]string) error {
	return formats.ReadColumns(path, []string{"ID", "Name"}, func(cells []string) error {
		id, name := conceptID(entityType, cells[0]), cells[1]
		if cells[0] == "" || name == "" {
			return fault.InvalidRequest.Errorf("the row lacks its ID or its Name")
		}
		names[id] = cmp.Or(names[id], name)
		c.Dictionary = append(c.Dictionary, &medrelv1.Mention{Type: entityType, Text: name, ConceptIds: []string{id}})
		return nil
	})
}

type pair struct{ head, tail string }

// judgement is what a table says of a pair.
type judgement struct {
	table   *Table
	related bool
	found   bool // in the literature
}

// labels holds the pairs that are labelled 1 or 0.
type labels map[pair]*judgement

func (l labels) read(path string, r *medrelv1.RelationType, table *Table, names map[string]string) error {
	head, tail := r.GetHeadType(), r.GetTailType()
	return formats.ReadColumns(path, []string{head + "ID", head + "Name", tail + "ID", tail + "Name", "Label"}, func(cells []string) error {
		p, label := pair{conceptID(head, cells[0]), conceptID(tail, cells[2])}, cells[4]
		switch earlier := l[p]; {
		case label == unknown:
			table.Unlabelled++
		case label != related && label != unrelated:
			return fault.InvalidRequest.Errorf("the label is %.20q; write 1, 0, or ? for a pair that is not labelled", label)
		case names[p.head] != cells[1] || names[p.tail] != cells[3] || cells[1] == "" || cells[3] == "":
			return fault.InvalidRequest.Errorf("an id and its name are not in the dictionaries; use the files of one release")
		case earlier == nil:
			l[p] = &judgement{table: table, related: label == related}
			table.Labelled.add(label == related)
		case earlier.table != table:
			return fault.InvalidRequest.Errorf("the task has two relations from %s to %s, and this table can label only one", head, tail)
		case earlier.related != (label == related):
			return fault.InvalidRequest.Errorf("an earlier row gives this pair the other label; remove one")
		}
		return nil
	})
}
