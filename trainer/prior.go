package trainer

import (
	"math/rand/v2"
	"slices"

	"github.com/medrel/medrel/internal/calibration"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/trainer/corpus"
)

// prior is a regression of the training labels on the candidates' features and clues. The
// network sees those too, but soon knows its training text by heart, and then has no need of them.
type prior struct {
	// features has a weight for each of the manifest's, and then the intercept.
	features []float64
	clues    pairing.ClueWeights
}

// clueSpreads is how large the weights of each kind may be, next to a feature's.
var clueSpreads = map[pairing.ClueKind]float64{pairing.WordClue: 0.4, pairing.ConceptClue: 1.5, pairing.PairClue: 4.5}

// fitPrior also weighs the clues of the documents that the run scores.
func (r *Run) fitPrior() prior {
	const penalty = 1.5
	training, features, showings := r.recipe.Training, r.data.manifest.GetFeatures(), 1
	if training.HideKnowledge > 0 {
		showings = 4
	}
	numbers, spreads := numberClues(r.data.train)
	random := rand.New(rand.NewPCG(training.Seed, 0))
	var examples []calibration.Example
	for _, d := range r.data.train {
		c := int32(0)
		for candidate, clues := range pairing.Clues(d.Generated()) {
			var marks []int32
			for _, clue := range clues {
				if number, kept := numbers[clue]; kept {
					marks = append(marks, number)
				}
			}
			for range showings {
				values := slices.Clone(candidate.GetFeatures())
				knowledge.Hide(values, len(values), features, training.HideKnowledge, random)
				examples = append(examples, calibration.Example{Values: values, Marks: marks, Holds: d.Related(c)})
			}
			c++
		}
	}
	weights := calibration.Regress(examples, penalty*float64(showings), spreads)
	if weights == nil {
		return prior{}
	}
	fitted := prior{weights[:len(features)+1], pairing.ClueWeights{}}
	for clue, number := range numbers {
		if weight := weights[len(features)+1:][number]; weight != 0 {
			fitted.clues[clue] = float32(weight)
		}
	}
	for _, d := range slices.Concat(r.data.development, r.data.tested) {
		fitted.clues.Weigh(d.Generated())
	}
	return fitted
}

// numberClues leaves out the wording of a single document, which says little of others and may be private.
func numberClues(documents []*corpus.Document) (numbers map[pairing.Clue]int32, spreads []float64) {
	numbers, firstIn := map[pairing.Clue]int32{}, map[pairing.Clue]*corpus.Document{}
	for _, d := range documents {
		for _, clues := range pairing.Clues(d.Generated()) {
			for _, clue := range clues {
				if firstIn[clue] == nil {
					firstIn[clue] = d
				}
				if _, done := numbers[clue]; !done && (firstIn[clue] != d || clue.Kind() != pairing.WordClue) {
					numbers[clue], spreads = int32(len(spreads)), append(spreads, clueSpreads[clue.Kind()])
				}
			}
		}
	}
	return numbers, spreads
}
