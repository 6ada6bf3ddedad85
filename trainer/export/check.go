package export

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/family"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
	"github.com/medrel/medrel/trainer/corpus"
)

const probe = "Hepatitis after isoniazid: a report of two cases. " +
	"Both patients had taken 300 mg daily for latent tuberculosis, and became jaundiced in the third month. " +
	"Neither drank alcohol, and tests for viral infection were negative. " +
	"The drug was withdrawn, prednisolone was given, and the liver enzymes fell to normal within six weeks."

// The most by which the graphs may differ from the network.
const (
	// fp32Probability bounds every probability, of a tag or a relation.
	fp32Probability = 1e-3
	// int8States bounds the error of the states, as a share of their size.
	int8States = 0.25
	// int8Probability bounds the mean error of the probabilities, where a graph gives no states.
	int8Probability = 0.1
)

// Check runs a bundle's graphs and the network that they came from on one text,
// and fails if they disagree.
func Check(ctx context.Context, built *bundle.Bundle, runtime string, reference family.Reader, tokenizer *wordpiece.Tokenizer) error {
	text, err := probeDocument(built.Manifest.GetTask(), tokenizer)
	if err != nil {
		return err
	}
	// Any values will do, and these use every weight.
	for _, c := range text.Step.GetCandidates() {
		width := len(built.Manifest.GetFeatures())
		c.Features = append(c.Features, slices.Repeat([]float32{0.5}, width)...)[:width]
	}
	want, err := answer(ctx, reference, text)
	if err != nil {
		return err
	}
	for _, precision := range []onnx.Precision{onnx.FP32, onnx.Int8} {
		graphs, err := family.Open(ctx, built, onnx.Options{Library: runtime, Device: onnx.CPU, Precision: precision})
		if err != nil {
			return err
		}
		got, err := answer(ctx, graphs, text)
		graphs.Close()
		if err != nil {
			return err
		}
		what, gap, limit := "a probability", largestGap(got.probabilities, want.probabilities), fp32Probability
		if precision == onnx.Int8 && want.states == nil {
			what, gap, limit = "its mean probability", meanGap(got.probabilities, want.probabilities), int8Probability
		} else if precision == onnx.Int8 {
			what, gap, limit = "its states", relativeError(got.states, want.states), int8States
		}
		if gap > limit || math.IsNaN(gap) {
			return fmt.Errorf("the %s export differs from the trained network in %s by %.2g (the limit is %.2g), so no bundle was written", precision, what, gap, limit)
		}
	}
	return nil
}

// probeDocument makes every seventh piece of the probe a mention, of each type in
// turn, and links each from the first few.
func probeDocument(task *medrelv1.Task, tokenizer *wordpiece.Tokenizer) (*corpus.Document, error) {
	source, pieces, types := &medrelv1.Document{Text: probe}, tokenizer.Encode(probe), task.GetEntityTypes()
	for i := range len(pieces.GetIds()) / 7 {
		source.Mentions = append(source.Mentions, &medrelv1.Mention{
			Start: pieces.GetStarts()[7*i], End: pieces.GetEnds()[7*i], Type: types[i%len(types)], ConceptIds: []string{strconv.Itoa(i % 3)}, Id: strconv.Itoa(i),
		})
		for earlier := range min(i, 2*len(types)) {
			source.Links = append(source.Links, &medrelv1.Link{FromId: strconv.Itoa(earlier), ToId: strconv.Itoa(i)})
		}
	}
	return corpus.Prepare(task, tokenizer, source)
}

type answers struct {
	states        []float32
	probabilities []float64
}

func answer(ctx context.Context, model family.Reader, text *corpus.Document) (a answers, err error) {
	reading, err := model.Read(ctx, text.Pieces)
	if err != nil {
		return a, err
	}
	if encoded, ok := reading.(family.DocumentReading); ok {
		a.states = encoded.States.Data
		for _, logProbability := range encoded.Tags.Data {
			a.probabilities = append(a.probabilities, math.Exp(float64(logProbability)))
		}
	}
	scores, err := reading.Relate(ctx, text.Step)
	for _, score := range scores {
		a.probabilities = append(a.probabilities, float64(score.GetProbability()))
	}
	return a, err
}

func meanGap(got, want []float64) float64 {
	gap := 0.0
	for i := range want {
		gap += math.Abs(got[i]-want[i]) / float64(len(want))
	}
	return gap
}

func largestGap(got, want []float64) float64 {
	gap := 0.0
	for i := range want {
		gap = max(gap, math.Abs(got[i]-want[i]))
	}
	return gap
}

func relativeError(got, want []float32) float64 {
	var wrong, whole float64
	for i, w := range want {
		wrong += float64((got[i] - w) * (got[i] - w))
		whole += float64(w * w)
	}
	return math.Sqrt(wrong / whole)
}
