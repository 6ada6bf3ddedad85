package trainer

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/decision"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/task"
	"github.com/medrel/medrel/services/inference/family"
	"github.com/medrel/medrel/services/scorer/cdr"
	"github.com/medrel/medrel/services/scorer/tlink"
	"github.com/medrel/medrel/trainer/corpus"
)

// The names of the scores on development data.
const (
	mentionF1  = "mention_f1"
	relationF1 = "relation_f1"
	// orderF1 is a temporal model's F1 on BEFORE and AFTER alone.
	orderF1 = "order_f1"
)

// Epoch is what the network scored after one pass over the training data.
type Epoch struct {
	Loss float64 `json:"loss"`
	// Scores is empty without development data. Relations are scored with gold mentions, at Thresholds.
	Scores     map[string]float64 `json:"scores"`
	Thresholds map[string]float32 `json:"thresholds"`
	// Calibration is nil if the thresholds are for the network's own probabilities.
	Calibration *medrelv1.Calibration `json:"calibration,omitempty"`
}

// merit ranks epochs and thresholds. All the scores count alike.
func merit(scores map[string]float64) float64 {
	return scores[relationF1] + scores[orderF1] + scores[mentionF1]
}

// answer is what the network made of a development document.
type answer struct {
	*corpus.Document
	scored decision.Scored
	// mentions is nil if the network finds none.
	mentions *medrelv1.Score
}

// develop scores the network on the development data. It fits the calibration and
// chooses each label's threshold there, unless the recipe states them.
func (r *Run) develop(ctx context.Context) (Epoch, error) {
	t := r.data.manifest.GetTask()
	answers, err := readEach(ctx, r.reader, t, r.data.development)
	if err != nil {
		return Epoch{}, err
	}
	fixed := r.recipe.Training.Threshold
	epoch := Epoch{Thresholds: map[string]float32{}, Calibration: r.calibrate(answers)}
	for _, relation := range t.GetRelations() {
		epoch.Thresholds[relation.GetLabel()] = fixed
	}
	if len(answers) == 0 {
		return epoch, nil
	}
	if fixed == 0 && !task.GivenPairs(t) {
		if err := chooseThresholds(t, answers, epoch.Thresholds); err != nil {
			return Epoch{}, err
		}
		if epoch.Calibration != nil && r.recipe.Training.Calibration == nil && r.recipe.WeighsContext() {
			halveF1(answers, epoch.Thresholds)
		}
	}
	if epoch.Scores, err = scoreRelations(t, answers, epoch.Thresholds); err != nil {
		return Epoch{}, err
	}
	if answers[0].mentions != nil {
		var mentions metrics.Counts
		for _, a := range answers {
			mentions.AddScore(a.mentions)
		}
		epoch.Scores[mentionF1] = mentions.Score().GetF1()
	}
	return epoch, nil
}

func readEach(ctx context.Context, reader family.Reader, t *medrelv1.Task, documents []*corpus.Document) ([]answer, error) {
	answers := make([]answer, len(documents))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range documents {
		group.Go(func() (err error) {
			answers[i], err = read(groupCtx, reader, t, d)
			return err
		})
	}
	return answers, group.Wait()
}

func read(ctx context.Context, reader family.Reader, t *medrelv1.Task, d *corpus.Document) (answer, error) {
	a := answer{Document: d, scored: decision.Scored{Task: t, Entities: d.Entities, Candidates: d.Step.GetCandidates(), Given: task.GivenPairs(t)}}
	reading, err := reader.Read(ctx, d.Pieces)
	if err != nil {
		return a, err
	}
	if tagged, ok := reading.(family.DocumentReading); ok {
		gold := slices.DeleteFunc(slices.Clone(d.Step.GetMentions()), func(m *medrelv1.Mention) bool {
			return !slices.Contains(t.GetEntityTypes(), m.GetType())
		})
		a.mentions = cdr.Score([]*medrelv1.Document{{Mentions: gold}}, []*medrelv1.Document{{Mentions: tagged.Reading.Mentions()}}, medrelv1.CdrMeasure_CDR_MEASURE_MENTION, "")
	}
	a.scored.Scores, err = reading.Relate(ctx, d.Step)
	return a, err
}

func (a answer) decide(thresholds map[string]float32) []decision.Choice {
	return a.scored.Decide(func(label string) float32 { return thresholds[label] })
}

// countRelations takes a relation as right if the corpus states it, with that label.
func countRelations(answers []answer, thresholds map[string]float32) *medrelv1.Score {
	var right, reported, stated int
	for _, a := range answers {
		choices := a.decide(thresholds)
		reported, stated = reported+len(choices), stated+a.Stated
		for _, c := range choices {
			if a.Holds(c.Score.GetCandidate(), c.Label) {
				right++
			}
		}
	}
	return metrics.FromCounts(right, reported-right, max(0, stated-right))
}

// scoreRelations scores what would be reported at some thresholds.
func scoreRelations(t *medrelv1.Task, answers []answer, thresholds map[string]float32) (map[string]float64, error) {
	if !t.GetTemporal() {
		return map[string]float64{relationF1: countRelations(answers, thresholds).GetF1()}, nil
	}
	var gold, predicted []*medrelv1.Document
	for _, a := range answers {
		gold, predicted = append(gold, a.Source), append(predicted, a.withLinks(a.decide(thresholds)))
	}
	scores := map[string]float64{}
	for name, labels := range map[string][]string{relationF1: nil, orderF1: {"BEFORE", "AFTER"}} {
		score, err := tlink.Score(gold, predicted, &medrelv1.TlinkOptions{Match: medrelv1.MentionMatch_MENTION_MATCH_ID, Labels: labels})
		if err != nil {
			return nil, err
		}
		scores[name] = score.GetOverall().GetLinks().GetF1()
	}
	return scores, nil
}

func (a answer) withLinks(choices []decision.Choice) *medrelv1.Document {
	doc := &medrelv1.Document{Id: a.Source.GetId(), Mentions: a.Step.GetMentions()}
	id := func(entity int32) string { return doc.GetMentions()[a.Entities[entity].GetMentions()[0]].GetId() }
	for _, c := range choices {
		doc.Links = append(doc.Links, &medrelv1.Link{Type: c.Label, FromId: id(c.Head), ToId: id(c.Tail)})
	}
	return doc
}
