package card

import (
	"maps"
	"slices"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/knowledge"
)

type score struct {
	Data, Measure string
	F1            float64
}

// scoresOf returns a manifest's F1 figures. Training names its own "MEASURE_f1", and
// an evaluation's are "DATA/MEASURE".
func scoresOf(manifest *medrelv1.Manifest) (scores []score) {
	for _, name := range slices.Sorted(maps.Keys(manifest.GetScores())) {
		if data, measure, evaluated := strings.Cut(name, "/"); evaluated {
			scores = append(scores, score{data, measure, manifest.GetScores()[name]})
		} else if measure, developed := strings.CutSuffix(name, "_f1"); developed {
			scores = append(scores, score{"development, on which the epoch was chosen", measure, manifest.GetScores()[name]})
		}
	}
	return scores
}

// knowledgeOf returns the sources that a model's features come from.
func knowledgeOf(manifest *medrelv1.Manifest) (sources []string) {
	for _, feature := range manifest.GetFeatures() {
		if source := knowledge.SourceOf(feature); source != "" && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}
