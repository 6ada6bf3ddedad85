// Package corpus turns annotated documents into what the trainer learns from. It
// tokenizes and pairs them with the services' own code.
package corpus

import (
	"fmt"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/services/tokenizer/sentences"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
)

// Document is an annotated document, tokenized and paired.
type Document struct {
	// Source has the text, and the mentions as the candidates service gives them.
	Source *medrelv1.Document
	Pieces *medrelv1.Pieces
	// Step holds the gold mentions, and the candidates whose two entities have
	// concept ids: a corpus states relations by id, so it says nothing of the rest.
	Step     *medrelv1.RelateStep
	entities []*medrelv1.Entity
	task     *medrelv1.Task
	gold     map[statement]bool
}

type statement struct{ label, head, tail string }

// Prepare tokenizes and pairs a document, and checks it against the task.
func Prepare(task *medrelv1.Task, tokenizer *wordpiece.Tokenizer, source *medrelv1.Document) (*Document, error) {
	d := &Document{Pieces: tokenizer.Encode(source.GetText()), task: task, gold: map[statement]bool{}}
	for _, relation := range source.GetRelations() {
		i := slices.IndexFunc(task.GetRelations(), func(r *medrelv1.RelationType) bool { return r.GetLabel() == relation.GetType() })
		if i < 0 {
			return nil, fmt.Errorf("document %q has a relation labelled %q, which is not among the recipe's task.relations", source.GetId(), relation.GetType())
		}
		d.gold[statement{relation.GetType(), relation.GetHeadId(), relation.GetTailId()}] = true
		if task.GetRelations()[i].GetSymmetric() {
			d.gold[statement{relation.GetType(), relation.GetTailId(), relation.GetHeadId()}] = true
		}
	}
	split := sentences.Split(source.GetText(), int(source.GetTitleEnd()))
	paired, err := pairing.Generate(task, nil, &medrelv1.GenerateRequest{Document: source, Sentences: split, PieceStarts: d.Pieces.GetStarts()})
	if err != nil {
		return nil, fmt.Errorf("document %q: %w", source.GetId(), err)
	}
	d.Source = &medrelv1.Document{Id: source.GetId(), Text: source.GetText(), Mentions: paired.GetMentions()}
	d.entities = paired.GetEntities()
	linked := slices.DeleteFunc(paired.GetCandidates(), func(c *medrelv1.Candidate) bool {
		return d.entities[c.GetHead()].GetConceptId() == "" || d.entities[c.GetTail()].GetConceptId() == ""
	})
	d.Step = &medrelv1.RelateStep{Sentences: split, Mentions: paired.GetMentions(), Candidates: linked}
	return d, nil
}

// Holds says whether the corpus gives a candidate a label.
func (d *Document) Holds(candidate int32, label string) bool {
	c := d.Step.GetCandidates()[candidate]
	return d.gold[statement{label, d.entities[c.GetHead()].GetConceptId(), d.entities[c.GetTail()].GetConceptId()}]
}

// Related says whether the corpus gives a candidate any label.
func (d *Document) Related(candidate int32) bool {
	return slices.ContainsFunc(d.task.GetRelations(), func(r *medrelv1.RelationType) bool { return d.Holds(candidate, r.GetLabel()) })
}

// Stated is how many different relations of a label the corpus gives, among the candidates or not.
func (d *Document) Stated(label string) int {
	symmetric := slices.ContainsFunc(d.task.GetRelations(), func(r *medrelv1.RelationType) bool { return r.GetLabel() == label && r.GetSymmetric() })
	n := 0
	for s := range d.gold {
		if s.label == label && (!symmetric || s.head <= s.tail) {
			n++
		}
	}
	return n
}
