// Package corpus turns annotated documents into what the trainer learns from. It
// tokenizes and pairs them with the services' own code.
package corpus

import (
	"fmt"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/services/tokenizer/sentences"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
)

// Document is an annotated document, tokenized and paired.
type Document struct {
	// Source is the document as it was read.
	Source *medrelv1.Document
	Pieces *medrelv1.Pieces
	// Step holds the gold mentions, and the candidates that the corpus can speak of.
	Step     *medrelv1.RelateStep
	Entities []*medrelv1.Entity
	// Stated is how many different relations the corpus gives, among the candidates or not.
	Stated int

	task    *medrelv1.Task
	request *medrelv1.GenerateRequest
	labels  [][]string // of each candidate
	// chances, if set, are the targets of the labels that the corpus states.
	chances map[statement]float32
}

// Prepare tokenizes and pairs a document, and checks it against the task.
func Prepare(t *medrelv1.Task, tokenizer *wordpiece.Tokenizer, source *medrelv1.Document) (*Document, error) {
	d := &Document{Source: source, Pieces: tokenizer.Encode(source.GetText()), task: t}
	split := sentences.Split(source.GetText(), int(source.GetTitleEnd()))
	d.request = &medrelv1.GenerateRequest{
		Document: source, Sentences: split, PieceStarts: d.Pieces.GetStarts(), PieceIds: d.Pieces.GetIds(), GivenPairs: task.GivenPairs(t),
	}
	paired, err := pairing.Generate(t, nil, d.request)
	if err == nil {
		d.Entities, d.Step = paired.GetEntities(), &medrelv1.RelateStep{Sentences: split, Mentions: paired.GetMentions(), Candidates: paired.GetCandidates()}
		if t.GetRelatesMentions() {
			err = d.labelLinks(source.GetLinks())
		} else {
			err = d.labelConcepts(source.GetRelations())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("document %q: %w", source.GetId(), err)
	}
	return d, nil
}

// Generated returns the document as the candidates service has it.
func (d *Document) Generated() (*medrelv1.GenerateRequest, *medrelv1.GenerateResponse) {
	return d.request, &medrelv1.GenerateResponse{Mentions: d.Step.GetMentions(), Entities: d.Entities, Candidates: d.Step.GetCandidates()}
}

// labelConcepts keeps the candidates whose two entities have concept ids, and
// labels them. A corpus states relations by id, so it says nothing of the rest.
// Of a partly labelled document it keeps only the pairs that it speaks of.
func (d *Document) labelConcepts(relations []*medrelv1.ConceptRelation) error {
	stated := map[[2]string][]string{}
	for _, r := range relations {
		label, pair := r.GetType(), [2]string{r.GetHeadId(), r.GetTailId()}
		if !task.Has(d.task, label) {
			return fmt.Errorf("it has a relation labelled %q, which is not among the recipe's task.relations", label)
		}
		if slices.Contains(stated[pair], label) {
			continue
		}
		stated[pair] = append(stated[pair], label)
		d.Stated++
		if swapped := [2]string{pair[1], pair[0]}; task.Swapped(d.task, label) == label {
			stated[swapped] = append(stated[swapped], label)
		}
	}
	idsOf := func(c *medrelv1.Candidate) [2]string {
		return [2]string{d.Entities[c.GetHead()].GetConceptId(), d.Entities[c.GetTail()].GetConceptId()}
	}
	labelled := task.Labelled(d.task, d.Source)
	d.Step.Candidates = pairing.Keep(d.Step.GetCandidates(), func(c *medrelv1.Candidate) bool {
		ids := idsOf(c)
		return labelled(ids[0], ids[1])
	})
	for _, c := range d.Step.GetCandidates() {
		d.labels = append(d.labels, stated[idsOf(c)])
	}
	return nil
}

// statement is a relation between two concepts. A symmetric one has the lesser id first.
type statement struct{ label, head, tail string }

func (d *Document) statement(label, head, tail string) statement {
	if task.Swapped(d.task, label) == label && head > tail {
		head, tail = tail, head
	}
	return statement{label, head, tail}
}

func (d *Document) statementOf(candidate int32, label string) statement {
	c := d.Step.GetCandidates()[candidate]
	return d.statement(label, d.Entities[c.GetHead()].GetConceptId(), d.Entities[c.GetTail()].GetConceptId())
}

// Holds says whether the corpus gives a candidate a label.
func (d *Document) Holds(candidate int32, label string) bool {
	return slices.Contains(d.labels[candidate], label)
}

// Related says whether the corpus gives a candidate any of the task's labels.
func (d *Document) Related(candidate int32) bool {
	return slices.ContainsFunc(d.labels[candidate], func(label string) bool { return task.Has(d.task, label) })
}

// Targets sets a candidate's row of gold labels, and gives those that fit its types a weight.
func (d *Document) Targets(candidate int32, gold, weights []float32, weight float32) {
	c := d.Step.GetCandidates()[candidate]
	for _, label := range task.Labels(d.task, d.Entities[c.GetHead()].GetType(), d.Entities[c.GetTail()].GetType()) {
		name := d.task.GetRelations()[label].GetLabel()
		if weights[label] = weight; d.chances != nil {
			gold[label] = d.chances[d.statementOf(candidate, name)]
		} else if d.Holds(candidate, name) {
			gold[label] = 1
		}
	}
}
