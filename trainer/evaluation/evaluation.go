// Package evaluation looks into one pass of a model over an annotated corpus: how
// sure its score is, where it goes wrong, and whether its probabilities can be trusted.
package evaluation

import (
	"context"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/calibration"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/services/scorer/compare"
)

// sampleSeed draws the negatives of the 1:1 sample, the same ones for every model.
const sampleSeed = 1

// Report is a model's passes over one corpus.
type Report struct {
	Model     *medrelv1.Model
	Documents int
	Passes    []Pass
}

// Pass is how the model did with its mentions from one source.
type Pass struct {
	*client.Evaluation
	// Given says that the mentions were the corpus's own.
	Given bool
	// KeepArticles says that knowledge from the corpus's own articles was not left out.
	KeepArticles bool
	// Analysis is nil for a task that relates mentions.
	Analysis *Analysis
}

// Analysis is a pass over pairs of concepts, taken apart.
type Analysis struct {
	All, Within, Across Part
	// Sampled is the measure of Chen et al. (2019): every related pair, and as many
	// others. It is nil from raw text, where the pairs differ from model to model.
	Sampled     *Part
	Reliability calibration.Reliability
	// HeldBack counts the relations that reached their threshold and that the
	// wording ruled out, and HeldBackStated those of them that the corpus states.
	HeldBack, HeldBackStated int

	pairs []pair
}

// Part is the score on some of the pairs.
type Part struct {
	// Pairs counts the candidates among them.
	Pairs int
	Score *medrelv1.Score
	// Interval is that of F1, by a bootstrap over documents.
	Interval *medrelv1.Estimate
	// AlwaysYes is the score of reporting every candidate.
	AlwaysYes *medrelv1.Score
}

// Run evaluates a model once with each source of mentions.
func Run(
	ctx context.Context, c *client.Client, model *medrelv1.Model, corpus []*medrelv1.Document, sources []medrelv1.EntitySource, choice *medrelv1.KnowledgeChoice,
) (*Report, error) {
	report := &Report{Model: model, Documents: len(corpus)}
	for _, source := range sources {
		result, err := c.Evaluate(ctx, model, corpus, source, choice)
		if err != nil {
			return nil, err
		}
		pass := Pass{Evaluation: result, Given: source == medrelv1.EntitySource_ENTITY_SOURCE_GIVEN, KeepArticles: choice.GetKeepArticles()}
		if t := model.GetManifest().GetTask(); !t.GetRelatesMentions() {
			if pass.Analysis, err = Analyse(ctx, t, result.Results, pass.Given); err != nil {
				return nil, err
			}
		}
		report.Passes = append(report.Passes, pass)
	}
	return report, nil
}

// Analyse takes the Results of a client.Evaluation.
func Analyse(ctx context.Context, t *medrelv1.Task, results []client.Result, given bool) (*Analysis, error) {
	documents := make([][]pair, len(results))
	for place, result := range results {
		documents[place] = pairsOf(t, place, result)
	}
	a := &Analysis{pairs: slices.Concat(documents...)}
	var answers []calibration.Answer
	for _, p := range a.pairs {
		for _, c := range p.claims {
			if c.answer != nil {
				answers = append(answers, calibration.Answer{Probability: c.answer.GetProbability(), Holds: c.stated})
			}
			a.HeldBack += count(c.heldBack())
			a.HeldBackStated += count(c.heldBack() && c.stated)
		}
	}
	a.Reliability = calibration.Measure(answers)

	parts := map[*Part][]pair{
		&a.All:    a.pairs,
		&a.Within: slices.DeleteFunc(slices.Clone(a.pairs), func(p pair) bool { return !p.within }),
		&a.Across: slices.DeleteFunc(slices.Clone(a.pairs), func(p pair) bool { return p.within }),
	}
	if given {
		a.Sampled = &Part{}
		parts[a.Sampled] = sample(documents)
	}
	for part, pairs := range parts {
		var err error
		if *part, err = score(ctx, pairs, len(results)); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func sample(documents [][]pair) (sampled []pair) {
	related := make([][]bool, len(documents))
	for d, pairs := range documents {
		for _, p := range pairs {
			related[d] = append(related[d], p.related())
		}
	}
	for d, kept := range pairing.SampleCorpus(related, 1, sampleSeed) {
		for _, i := range kept {
			sampled = append(sampled, documents[d][i])
		}
	}
	return sampled
}

func score(ctx context.Context, pairs []pair, documents int) (part Part, err error) {
	var all, yes metrics.Hits
	each := make([]metrics.Hits, documents)
	for _, p := range pairs {
		part.Pairs += count(p.candidate())
		for _, c := range p.claims {
			own := hits(c.reported, c.stated)
			all, each[p.place], yes = all.Plus(own), each[p.place].Plus(own), yes.Plus(hits(c.answer != nil, c.stated))
		}
	}
	part.Score, part.AlwaysYes = all.Counted(), yes.Counted()
	part.Interval, err = compare.Interval(ctx, each)
	return part, err
}

func hits(reported, stated bool) metrics.Hits {
	right := count(reported && stated)
	return metrics.Hits{Predicted: count(reported), Gold: count(stated), PrecisionHits: right, RecallHits: right}
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}
