package trainer

import (
	"context"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/services/inference/document"
	"github.com/medrel/medrel/services/scorer/cdr"
	"github.com/medrel/medrel/trainer/corpus"
)

// Epoch is what the network scored after one pass over the training data.
type Epoch struct {
	Loss float64 `json:"loss"`
	// Developed says whether there was development data to take the F1s on.
	Developed bool `json:"developed"`
	// RelationF1 is with gold mentions, at Thresholds.
	RelationF1 float64            `json:"relationF1"`
	MentionF1  float64            `json:"mentionF1"`
	Thresholds map[string]float32 `json:"thresholds"`
}

// merit ranks epochs. From raw text both heads count.
func (e Epoch) merit() float64 { return e.RelationF1 + e.MentionF1 }

// outcomes is a label's probabilities on the development data.
type outcomes struct {
	right, wrong []float32
	stated       int
}

func (o *outcomes) at(threshold float32) (tp, fp, fn int) {
	count := func(probabilities []float32) (n int) {
		for _, p := range probabilities {
			if p >= threshold {
				n++
			}
		}
		return n
	}
	tp = count(o.right)
	return tp, count(o.wrong), o.stated - tp
}

// bestThreshold returns the threshold around which F1 is highest. The single
// highest point would fit the noise of a small set. Ties go to the nearest to 0.5.
func (o *outcomes) bestThreshold() float32 {
	const reach = 5
	var f1 [100]float64
	for percent := range f1 {
		f1[percent] = metrics.FromCounts(o.at(float32(percent) / 100)).GetF1()
	}
	best, bestSum := 50, 0.0
	for away := range 50 - reach {
		for _, percent := range []int{50 - away, 50 + away} {
			sum := 0.0
			for _, near := range f1[percent-reach : percent+reach+1] {
				sum += near
			}
			if sum > bestSum {
				best, bestSum = percent, sum
			}
		}
	}
	return float32(best) / 100
}

// develop scores a network on the development data. It chooses each label's
// threshold there, unless one is fixed (not 0).
func develop(ctx context.Context, graphs document.Graphs, manifest *medrelv1.Manifest, documents []*corpus.Document, fixed float32) (Epoch, error) {
	task := manifest.GetTask()
	labels := map[string]*outcomes{}
	for _, relation := range task.GetRelations() {
		labels[relation.GetLabel()] = &outcomes{}
	}
	var mentions, relations metrics.Counts
	for _, d := range documents {
		reading, err := document.Read(ctx, graphs, manifest, d.Pieces)
		if err != nil {
			return Epoch{}, err
		}
		scores, err := reading.Relate(ctx, d.Step)
		if err != nil {
			return Epoch{}, err
		}
		for _, score := range scores {
			if o := labels[score.GetLabel()]; d.Holds(score.GetCandidate(), score.GetLabel()) {
				o.right = append(o.right, score.GetProbability())
			} else {
				o.wrong = append(o.wrong, score.GetProbability())
			}
		}
		for label, o := range labels {
			o.stated += d.Stated(label)
		}
		gold := slices.DeleteFunc(slices.Clone(d.Step.GetMentions()), func(m *medrelv1.Mention) bool {
			return !slices.Contains(task.GetEntityTypes(), m.GetType())
		})
		mentions.AddScore(cdr.Score([]*medrelv1.Document{{Mentions: gold}}, []*medrelv1.Document{{Mentions: reading.Mentions()}}, medrelv1.CdrMeasure_CDR_MEASURE_MENTION, ""))
	}

	epoch := Epoch{Developed: len(documents) > 0, Thresholds: map[string]float32{}}
	for label, o := range labels {
		epoch.Thresholds[label] = fixed
		if fixed == 0 {
			epoch.Thresholds[label] = o.bestThreshold()
		}
		relations.AddScore(metrics.FromCounts(o.at(epoch.Thresholds[label])))
	}
	epoch.RelationF1, epoch.MentionF1 = relations.Score().GetF1(), mentions.Score().GetF1()
	return epoch, nil
}
