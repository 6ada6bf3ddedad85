package corpus

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// PartlyLabelled says whether a corpus labels pairs and not documents, so that it is to be split by FoldByPair.
func PartlyLabelled(documents []*medrelv1.Document) bool {
	return len(documents) > 0 && !slices.ContainsFunc(documents, func(d *medrelv1.Document) bool { return !d.GetPartlyLabelled() })
}

// ends are the concept ids of a pair, in either order.
type ends [2]string

func endsOf(r *medrelv1.ConceptRelation) ends {
	return ends{min(r.GetHeadId(), r.GetTailId()), max(r.GetHeadId(), r.GetTailId())}
}

// FoldByPair returns one fold, counted from 0, of partly labelled documents. Each pair
// of concepts is tested in one fold and trained on in the others, in whichever
// documents it occurs. A document may be on both sides, with different pairs.
func FoldByPair(documents []*medrelv1.Document, folds, fold int, seed uint64) (train, test []*medrelv1.Document) {
	tested := map[ends]bool{}
	for i, pair := range stratified(documents, seed) {
		tested[pair] = i%folds == fold
	}
	side := func(isTest bool) (kept []*medrelv1.Document) {
		other := func(r *medrelv1.ConceptRelation) bool { return tested[endsOf(r)] != isTest }
		for _, doc := range documents {
			doc = proto.CloneOf(doc)
			doc.Relations, doc.NonRelations = slices.DeleteFunc(doc.GetRelations(), other), slices.DeleteFunc(doc.GetNonRelations(), other)
			if len(doc.GetRelations())+len(doc.GetNonRelations()) > 0 {
				kept = append(kept, doc)
			}
		}
		return kept
	}
	return side(false), side(true)
}

// stratified returns the pairs in a random order, but grouped by label and by whether it
// holds, so that dealing them out in turn gives each fold its share of every group.
func stratified(documents []*medrelv1.Document, seed uint64) []ends {
	group := map[ends]string{}
	for _, doc := range documents {
		for _, r := range doc.GetRelations() {
			group[endsOf(r)] = max(group[endsOf(r)], "1"+r.GetType())
		}
		for _, r := range doc.GetNonRelations() {
			group[endsOf(r)] = max(group[endsOf(r)], "0"+r.GetType())
		}
	}
	pairs := slices.SortedFunc(maps.Keys(group), func(a, b ends) int { return slices.Compare(a[:], b[:]) })
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
	slices.SortStableFunc(pairs, func(a, b ends) int { return cmp.Compare(group[a], group[b]) })
	return pairs
}
