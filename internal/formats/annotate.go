package formats

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
)

// Annotate returns the text of doc with the mentions and relations of result in
// place of its own. If result relates mentions, they become links, in its order,
// and each mention has an id. Otherwise a relation is stated by concept ids, so
// one with an unlinked entity is left out. Mentions may be shared with result.
func Annotate(doc *medrelv1.Document, result *medrelv1.ExtractResponse) *medrelv1.Document {
	return annotate(doc, result, result.GetRelatesMentions())
}

func annotate(doc *medrelv1.Document, result *medrelv1.ExtractResponse, asLinks bool) *medrelv1.Document {
	annotated := &medrelv1.Document{Id: doc.GetId(), Text: doc.GetText(), TitleEnd: doc.GetTitleEnd(), Mentions: result.GetMentions()}
	entities := result.GetEntities()
	if asLinks {
		annotated.Mentions = withIDs(result.GetMentions())
		for _, e := range entities {
			if e.GetTime() != "" && len(e.GetMentions()) == 1 {
				m := proto.CloneOf(annotated.GetMentions()[e.GetMentions()[0]])
				setAttribute(&m.Attributes, "val", cmp.Or(m.GetAttributes()["val"], e.GetTime()))
				annotated.Mentions[e.GetMentions()[0]] = m
			}
		}
	}
	for _, r := range result.GetRelations() {
		head, tail, probability := entities[r.GetHead()], entities[r.GetTail()], new(r.GetProbability())
		// Without this, a suspected or denied relation would read as a certain one.
		var attributes map[string]string
		if a := r.GetAssertion(); a > medrelv1.RelationAssertion_RELATION_ASSERTION_STATED {
			attributes = map[string]string{assertionKey: strings.TrimPrefix(a.String(), "RELATION_ASSERTION_")}
		}
		switch {
		case !asLinks && head.GetConceptId() != "" && tail.GetConceptId() != "":
			annotated.Relations = append(annotated.Relations,
				&medrelv1.ConceptRelation{Type: r.GetType(), HeadId: head.GetConceptId(), TailId: tail.GetConceptId(), Probability: probability, Attributes: attributes})
		case asLinks && len(head.GetMentions()) > 0 && len(tail.GetMentions()) > 0:
			from, to := closest(supporting(annotated, head, r), supporting(annotated, tail, r))
			annotated.Links = append(annotated.Links, &medrelv1.Link{Type: r.GetType(), FromId: from.GetId(), ToId: to.GetId(), Probability: probability, Attributes: attributes})
		}
	}
	return annotated
}

// withIDs names each mention that has no id of its own: T and a number for a time, E and one for the rest.
func withIDs(mentions []*medrelv1.Mention) []*medrelv1.Mention {
	first := make(map[string]int, len(mentions))
	for i, m := range slices.Backward(mentions) {
		first[m.GetId()] = i
	}
	named, counts := slices.Clone(mentions), map[string]int32{}
	for i, m := range mentions {
		if m.GetId() != "" && first[m.GetId()] == i {
			continue
		}
		letter := i2b2Kind(m)[:1]
		named[i] = proto.CloneOf(m)
		for taken := true; taken; counts[letter]++ {
			named[i].Id = letter + number(counts[letter])
			_, taken = first[named[i].GetId()]
		}
	}
	return named
}

// supporting returns an entity's mentions in a relation's evidence or, if it has none there, all of them.
func supporting(doc *medrelv1.Document, entity *medrelv1.Entity, relation *medrelv1.Relation) []*medrelv1.Mention {
	var all, inside []*medrelv1.Mention
	for _, at := range entity.GetMentions() {
		m := doc.GetMentions()[at]
		if all = append(all, m); slices.ContainsFunc(relation.GetEvidence(), func(e *medrelv1.Evidence) bool { return e.GetStart() <= m.GetStart() && m.GetStart() < e.GetEnd() }) {
			inside = append(inside, m)
		}
	}
	if inside == nil {
		return all
	}
	return inside
}

// closest returns the nearest pair from two lists, which are in text order and not empty.
func closest(heads, tails []*medrelv1.Mention) (head, tail *medrelv1.Mention) {
	distance := func(a, b *medrelv1.Mention) int32 { return max(a.GetStart()-b.GetStart(), b.GetStart()-a.GetStart()) }
	for head, tail = heads[0], tails[0]; len(heads) > 0 && len(tails) > 0; {
		if distance(heads[0], tails[0]) < distance(head, tail) {
			head, tail = heads[0], tails[0]
		}
		if heads[0].GetStart() < tails[0].GetStart() {
			heads = heads[1:]
		} else {
			tails = tails[1:]
		}
	}
	return head, tail
}

// relationsAsLinks restates a document's relations between the closest mentions of
// their concepts, and counts those with a concept that no mention has.
func relationsAsLinks(doc *medrelv1.Document) (restated *medrelv1.Document, unmentioned int) {
	if len(doc.GetRelations()) == 0 {
		return doc, 0
	}
	restated = proto.CloneOf(doc)
	restated.Mentions, restated.Relations = withIDs(restated.GetMentions()), nil
	byConcept := map[string][]*medrelv1.Mention{}
	for _, m := range slices.SortedStableFunc(slices.Values(restated.GetMentions()), func(a, b *medrelv1.Mention) int { return cmp.Compare(a.GetStart(), b.GetStart()) }) {
		for _, id := range m.GetConceptIds() {
			byConcept[id] = append(byConcept[id], m)
		}
	}
	ends := map[[2]string][2]string{} // Relations of many types may join the same two concepts.
	for _, r := range doc.GetRelations() {
		heads, tails := byConcept[r.GetHeadId()], byConcept[r.GetTailId()]
		if heads == nil || tails == nil {
			unmentioned++
			continue
		}
		concepts := [2]string{r.GetHeadId(), r.GetTailId()}
		ids, known := ends[concepts]
		if !known {
			from, to := closest(heads, tails)
			ids = [2]string{from.GetId(), to.GetId()}
			ends[concepts] = ids
		}
		restated.Links = append(restated.Links, &medrelv1.Link{Type: r.GetType(), FromId: ids[0], ToId: ids[1], Probability: r.Probability, Attributes: r.GetAttributes()})
	}
	return restated, unmentioned
}

// mentionsByID has the first mention of each id.
func mentionsByID(doc *medrelv1.Document) map[string]*medrelv1.Mention {
	byID := make(map[string]*medrelv1.Mention, len(doc.GetMentions()))
	for _, m := range slices.Backward(doc.GetMentions()) {
		byID[m.GetId()] = m
	}
	delete(byID, "")
	return byID
}

// linksByConcepts restates the links whose ends each name one concept, and counts the others.
func linksByConcepts(doc *medrelv1.Document) (relations []*medrelv1.ConceptRelation, unlinked int) {
	if len(doc.GetLinks()) == 0 {
		return nil, 0
	}
	byID, stated := mentionsByID(doc), map[[3]string]bool{}
	for _, link := range doc.GetLinks() {
		heads, tails := byID[link.GetFromId()].GetConceptIds(), byID[link.GetToId()].GetConceptIds()
		if len(heads) != 1 || len(tails) != 1 || link.GetType() == "" {
			unlinked++
		} else if key := [3]string{link.GetType(), heads[0], tails[0]}; !stated[key] {
			stated[key] = true
			relations = append(relations, &medrelv1.ConceptRelation{Type: key[0], HeadId: key[1], TailId: key[2], Probability: link.Probability, Attributes: link.GetAttributes()})
		}
	}
	return relations, unlinked
}

// checkIndexes refuses a result from a file whose parts do not fit together.
func checkIndexes(result *medrelv1.ExtractResponse) error {
	outside := func(length int) func(int32) bool { return func(at int32) bool { return at < 0 || int(at) >= length } }
	if slices.ContainsFunc(result.GetEntities(), func(e *medrelv1.Entity) bool {
		return slices.ContainsFunc(e.GetMentions(), outside(len(result.GetMentions())))
	}) || slices.ContainsFunc(slices.Concat(result.GetRelations(), result.GetHeldBack()), func(r *medrelv1.Relation) bool {
		return slices.ContainsFunc([]int32{r.GetHead(), r.GetTail()}, outside(len(result.GetEntities())))
	}) {
		return fault.InvalidRequest.Errorf("the result has an index that names no mention or entity")
	}
	return nil
}
