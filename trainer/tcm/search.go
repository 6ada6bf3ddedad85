package tcm

import (
	"errors"
	"fmt"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/services/candidates/finder"
	"github.com/medrel/medrel/services/candidates/lexicon"
)

// search reads the literature once, and keeps only the abstracts with a labelled
// pair. It finds and links names as the trained model will.
func (c *Corpus) search(path string, l labels) error {
	names, lex := finder.Learn(nil, c.Dictionary), lexicon.Learn([]*medrelv1.Document{{Mentions: c.Dictionary}})
	linked := map[[2]string][]string{}
	for doc, err := range formats.ReadPaths([]string{path}, nil, formats.ReadOptions{From: "abstracts"}) {
		if _, empty := errors.AsType[*formats.SkippedError](err); empty {
			continue
		} else if err != nil {
			return err
		}
		if doc.Mentions, err = names.Find(doc.GetText()); err != nil {
			return fmt.Errorf("%s, document %q: %w", path, doc.GetId(), err)
		}
		var concepts []string
		for _, m := range doc.GetMentions() {
			name := [2]string{m.GetType(), m.GetText()}
			if linked[name] == nil {
				linked[name] = lex.Lookup(m.GetType(), m.GetText())
			}
			m.ConceptIds, m.Probability = linked[name], nil
			concepts = append(concepts, linked[name]...)
		}
		slices.Sort(concepts)
		if c.Coverage.Abstracts++; l.annotate(doc, slices.Compact(concepts)) {
			c.Documents = append(c.Documents, doc)
		}
	}
	if len(c.Documents) == 0 {
		return fmt.Errorf("none of the %d abstracts in %s mentions both ends of a labelled pair", c.Coverage.Abstracts, path)
	}
	return nil
}

// annotate gives a document the labelled pairs among its concepts, and says whether it has any.
func (l labels) annotate(doc *medrelv1.Document, concepts []string) bool {
	for _, head := range concepts {
		for _, tail := range concepts {
			j := l[pair{head, tail}]
			if j == nil {
				continue
			}
			relation := &medrelv1.ConceptRelation{Type: j.table.Label, HeadId: head, TailId: tail}
			if doc.PartlyLabelled = true; j.related {
				doc.Relations = append(doc.Relations, relation)
			} else {
				doc.NonRelations = append(doc.NonRelations, relation)
			}
			if j.table.Instances.add(j.related); !j.found {
				j.table.Found.add(j.related)
				j.found = true
			}
		}
	}
	return doc.GetPartlyLabelled()
}
