package trainer

import (
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/services/inference/family"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/trainer/corpus"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/trainertest"
)

func runOf(t *testing.T, path string) *Run {
	t.Helper()
	r, err := recipe.Read(path)
	require.NoError(t, err)
	run, err := NewRun(t.Context(), r, Options{Data: filepath.Dir(path), Checkpoints: t.TempDir(), Progress: io.Discard})
	require.NoError(t, err)
	t.Cleanup(run.Close)
	return run
}

func relate(t *testing.T, reader family.Reader, d *corpus.Document) []*medrelv1.CandidateScore {
	t.Helper()
	reading, err := reader.Read(t.Context(), d.Pieces)
	require.NoError(t, err)
	scores, err := reading.Relate(t.Context(), d.Step)
	require.NoError(t, err)
	return scores
}

// served trains a run, and builds its model as setup does: from the trained bundle alone.
func served(t *testing.T, run *Run) family.Model {
	t.Helper()
	trained, err := run.Train(t.Context())
	require.NoError(t, err)
	encoder, err := EncoderOf(t.Context(), trained, "", io.Discard)
	require.NoError(t, err)
	built, err := Build(t.Context(), trained, encoder, ortlibtest.Path(t))
	require.NoError(t, err)
	model, err := family.Open(t.Context(), built, onnx.Options{Library: ortlibtest.Path(t), Device: onnx.CPU, Precision: onnx.Auto})
	require.NoError(t, err)
	t.Cleanup(model.Close)
	return model
}

func TestRPCNNReadsEveryPairOfMentions(t *testing.T) {
	t.Parallel()
	run := runOf(t, trainertest.WriteRPCNN(t, t.TempDir(), "name: ENCODER", "cbow: {}", "head_learning_rate: 0.01", "head_learning_rate: 0.003"))
	model := served(t, run)
	assert.Greater(t, run.data.manifest.GetScores()["relation_f1"], 0.9)
	caused := relate(t, model, run.data.development[0])[0]
	assert.Contains(t, caused.GetEvidence(), int32(0))
	assert.False(t, caused.GetContextCut())

	// These documents end to end have more instances than one run of either graph takes.
	long := &medrelv1.Document{}
	for _, d := range run.data.development {
		for _, m := range d.Step.GetMentions() {
			at := int32(len(long.GetText()))
			long.Mentions = append(long.Mentions, &medrelv1.Mention{Start: at + m.GetStart(), End: at + m.GetEnd(), Type: m.GetType(), ConceptIds: m.GetConceptIds()})
		}
		long.Text += strings.ToUpper(d.Source.GetText()) + " "
	}
	tokenizer, err := newTokenizer(run.Encoder)
	require.NoError(t, err)
	d, err := corpus.Prepare(run.data.manifest.GetTask(), tokenizer, long)
	require.NoError(t, err)
	require.NoError(t, known{}.describe(run.data.manifest, d))
	together := relate(t, model, d)
	require.Len(t, together, len(d.Step.GetCandidates()))
	for i, candidate := range d.Step.GetCandidates() {
		d.Step.Candidates = []*medrelv1.Candidate{candidate}
		assert.InDelta(t, relate(t, model, d)[0].GetProbability(), together[i].GetProbability(), 1e-5)
	}
}

func TestWithoutTheLSTMOnlyTheNearestPairIsRead(t *testing.T) {
	t.Parallel()
	run := runOf(t, trainertest.WriteRPCNN(t, t.TempDir(), "width: 16", "recurrent: false\n  attention: false\n  piecewise: false", "epochs: 4", "epochs: 2"))
	score := relate(t, served(t, run), run.data.development[0])[0]
	assert.Less(t, run.data.manifest.GetScores()["relation_f1"], 0.9)
	assert.Equal(t, []int32{1}, score.GetEvidence())
	assert.True(t, score.GetContextCut())
}

// Training unrolls the LSTM over padded steps, and serving runs it a step at a time.
func TestRPCNNIsTrainedAsItIsServed(t *testing.T) {
	t.Parallel()
	run := runOf(t, trainertest.WriteRPCNN(t, t.TempDir(), "width: 16", "dropout: 0\n  pair_features: true", "mention_weight: 5", "instances: 6"))
	probability := relate(t, run.reader, run.data.train[0])[0].GetProbability()
	loss, _, err := run.learner.Step(0, []int{0})
	require.NoError(t, err)
	assert.InDelta(t, -math.Log(float64(probability)), loss, 1e-6)
}
