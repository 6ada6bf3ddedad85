package evaluation

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/mesh"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/tokenizer/sentences"
)

// pair is two concepts of a document that the model scored, or that the corpus relates.
type pair struct {
	*passage
	// These have the corpus's mentions or, where it has none, the model's.
	head, tail concept
	// within says that two of their mentions share a sentence.
	within bool
	claims []claim
}

// claim is one label of a pair.
type claim struct {
	label            string
	stated, reported bool
	// answer is nil if the model never scored it.
	answer *medrelv1.Relation
}

// heldBack says that the claim reached its threshold, and that the wording ruled it out.
func (c claim) heldBack() bool {
	return c.answer != nil && !c.reported && !c.answer.GetBelowThreshold()
}

func (p pair) related() bool {
	return slices.ContainsFunc(p.claims, func(c claim) bool { return c.stated })
}

func (p pair) candidate() bool {
	return slices.ContainsFunc(p.claims, func(c claim) bool { return c.answer != nil })
}

// passage is a document of the corpus.
type passage struct {
	*medrelv1.Document
	// place is its index among the results.
	place     int
	sentences []*medrelv1.Span
	// found is the concepts of the response, by id.
	found map[string]concept
}

func (p *passage) sentenceOf(m *medrelv1.Mention) int {
	i, _ := slices.BinarySearchFunc(p.sentences, m.GetStart(), func(s *medrelv1.Span, start int32) int { return cmp.Compare(s.GetEnd()-1, start) })
	return min(i, len(p.sentences)-1)
}

// concept is the mentions of an id, and the sentences that they start in.
type concept struct {
	id        string
	mentions  []*medrelv1.Mention
	sentences map[int]bool
}

// concepts passes over a mention outside the text: from raw text, nothing has checked the corpus's.
func (p *passage) concepts(mentions []*medrelv1.Mention) map[string]concept {
	all, length := map[string]concept{}, int32(utf8.RuneCountInString(p.GetText()))
	for _, m := range mentions {
		if m.GetStart() < 0 || m.GetStart() > m.GetEnd() || m.GetEnd() > length || len(p.sentences) == 0 {
			continue
		}
		for _, id := range m.GetConceptIds() {
			c, known := all[mesh.Bare(id)]
			if !known {
				c = concept{id: mesh.Bare(id), sentences: map[int]bool{}}
			}
			c.mentions, c.sentences[p.sentenceOf(m)] = append(c.mentions, m), true
			all[c.id] = c
		}
	}
	return all
}

func shareSentence(a, b concept) bool {
	for s := range a.sentences {
		if b.sentences[s] {
			return true
		}
	}
	return false
}

// pairsOf returns a document's pairs in the order of their ids, which no model changes.
func pairsOf(t *medrelv1.Task, place int, result client.Result) []pair {
	doc := result.Document
	p := &passage{Document: doc, place: place, sentences: sentences.Split(doc.GetText(), int(doc.GetTitleEnd()))}
	p.found = p.concepts(result.Response.GetMentions())
	gold := p.concepts(doc.GetMentions())
	find := func(id string) concept {
		c, annotated := gold[id]
		if !annotated {
			c = p.found[id]
		}
		c.id = id
		return c
	}
	claims := claimsOf(t, result)
	pairs := make([]pair, 0, len(claims))
	for _, ids := range slices.SortedFunc(maps.Keys(claims), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		head, tail := find(ids[0]), find(ids[1])
		pairs = append(pairs, pair{p, head, tail, shareSentence(head, tail), claims[ids]})
	}
	return pairs
}

// claimsOf joins what the corpus states with what the model answered, by head and tail id.
func claimsOf(t *medrelv1.Task, result client.Result) map[[2]string][]claim {
	claims := map[[2]string][]claim{}
	find := func(label, head, tail string) *claim {
		ids := [2]string{mesh.Bare(head), mesh.Bare(tail)}
		if task.Swapped(t, label) == label {
			slices.Sort(ids[:])
		}
		i := slices.IndexFunc(claims[ids], func(c claim) bool { return c.label == label })
		if i < 0 {
			i, claims[ids] = len(claims[ids]), append(claims[ids], claim{label: label})
		}
		return &claims[ids][i]
	}
	for _, r := range result.Document.GetRelations() {
		if task.Has(t, r.GetType()) {
			find(r.GetType(), r.GetHeadId(), r.GetTailId()).stated = true
		}
	}
	entities, reported := result.Response.GetEntities(), result.Response.GetRelations()
	for i, r := range slices.Concat(reported, result.Response.GetHeldBack()) {
		head, tail := entities[r.GetHead()].GetConceptId(), entities[r.GetTail()].GetConceptId()
		if head == "" || tail == "" {
			continue
		}
		// Entities of two types can share an id. The first answer is the one that says most.
		if c := find(r.GetType(), head, tail); c.answer == nil {
			c.answer, c.reported = r, i < len(reported)
		}
	}
	return claims
}
