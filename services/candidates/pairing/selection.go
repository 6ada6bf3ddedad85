package pairing

import (
	"fmt"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Selection is the features that a model reads, as indexes into FeaturesOf its task.
type Selection []int

// FeaturesOf names the features that Generate gives the candidates of a task.
func FeaturesOf(t *medrelv1.Task) []string {
	if t.GetRelatesMentions() {
		return linkFeatureNames
	}
	return FeatureNames
}

// Select finds the features that a model was trained on.
func Select(t *medrelv1.Task, features []string) (Selection, error) {
	selection := make(Selection, len(features))
	for i, name := range features {
		if selection[i] = slices.Index(FeaturesOf(t), name); selection[i] < 0 {
			return nil, fmt.Errorf("this release does not know the feature %q: upgrade medrel, or train the model again", name)
		}
	}
	return selection, nil
}

// Apply leaves the candidates of Generate with the selected features, in order.
func (s Selection) Apply(candidates []*medrelv1.Candidate) {
	var all []float32
	for _, c := range candidates {
		all, c.Features = append(all[:0], c.GetFeatures()...), c.GetFeatures()[:0]
		for _, i := range s {
			c.Features = append(c.Features, all[i])
		}
	}
}
