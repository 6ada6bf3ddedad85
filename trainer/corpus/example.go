package corpus

import (
	"cmp"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/inference/document"
)

// These bound the memory of a training step, however long or dense a document is.
const (
	exampleWindows = 4
	examplePairs   = 2048
)

// Example is a run of a document's windows, with the mention pairs inside it.
// An abstract is one example.
type Example struct {
	Document *Document
	Windows  []document.Window
	// Own is the pieces that the windows own.
	Own document.Range
	// Tags has the gold tag of each of those pieces.
	Tags   []int
	Layout *document.Layout
	// Pairs are in the order of their candidates.
	Pairs []document.Pair
}

// Examples cuts a document into examples. A candidate is learned in the one that
// holds its nearest mention pair, since the others may not state the relation.
func (d *Document) Examples(model *medrelv1.Manifest) []*Example {
	tags := document.Tags(d.task, d.Pieces, d.Step.GetMentions())
	layout := document.NewLayout(model, d.Pieces, d.Step)
	var examples []*Example
	for windows := range slices.Chunk(document.Windows(len(tags), model.GetEncoder()), exampleWindows) {
		own := windows[0].Own.Cover(windows[len(windows)-1].Own)
		examples = append(examples, &Example{Document: d, Windows: windows, Own: own, Tags: tags[own.Start:own.End], Layout: layout})
	}
	candidates := map[*Example][][]document.Pair{}
	rest := layout.Pairs
	for _, candidate := range d.Step.GetCandidates() {
		pairs := slices.Clone(rest[:len(candidate.GetHeadMentions())])
		rest = rest[len(pairs):]
		slices.SortStableFunc(pairs, func(a, b document.Pair) int { return cmp.Compare(layout.Between(a).Len(), layout.Between(b).Len()) })
		for _, e := range examples {
			if outside := func(p document.Pair) bool { return e.Own.Cover(layout.Reach(p)) != e.Own }; !outside(pairs[0]) {
				candidates[e] = append(candidates[e], slices.DeleteFunc(pairs, outside))
				break
			}
		}
	}
	for e, pairs := range candidates {
		e.Pairs = nearestPairs(pairs)
	}
	return examples
}

// nearestPairs keeps as many of each candidate's pairs, nearest first, as fit an example.
func nearestPairs(candidates [][]document.Pair) []document.Pair {
	for most := examplePairs; ; most /= 2 {
		var kept []document.Pair
		for _, pairs := range candidates {
			kept = append(kept, pairs[:min(most, len(pairs))]...)
		}
		if len(kept) <= examplePairs || most == 1 {
			return kept
		}
	}
}
