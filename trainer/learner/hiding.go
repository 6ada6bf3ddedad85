package learner

import (
	"math/rand/v2"

	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/services/inference/document"
)

// hideKnowledge shows a share of the examples as if the user had imported less, so
// that one model serves every user: half of them with nothing, a quarter with
// MeSH alone, and the rest with some sources. Each row begins with the named features.
func hideKnowledge(rows document.Matrix, features []string, share float64, random *rand.Rand) {
	if share == 0 || random.Float64() >= share {
		return
	}
	kind, hidden := random.IntN(4), map[string]bool{"": false}
	for i, feature := range features {
		source := knowledge.SourceOf(feature)
		if _, drawn := hidden[source]; !drawn {
			hidden[source] = kind < 2 || kind == 2 && source != "mesh" || kind == 3 && random.IntN(2) == 0
		}
		for row := 0; hidden[source] && row < rows.Len(); row++ {
			rows.Row(row)[i] = 0
		}
	}
}
