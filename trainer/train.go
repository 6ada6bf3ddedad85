// Package trainer trains a model from a recipe, and builds the bundle that serves it.
package trainer

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/services/inference/family"
	"github.com/medrel/medrel/services/inference/onnx"
	"github.com/medrel/medrel/services/inference/rpcnn"
	"github.com/medrel/medrel/trainer/learner"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/weights"
)

// WeightsFile holds the parameters that training changed.
const WeightsFile = "weights.safetensors"

// Within an epoch, a checkpoint is saved every checkpointInterval, or as much
// less often as keeps saving to one part in workPerSave of the time.
const (
	checkpointInterval = 2 * time.Minute
	workPerSave        = 30
)

// Options says where a run finds and keeps its files.
type Options struct {
	// Data is the folder that the recipe's corpus files are in.
	Data string
	// Encoder, if set, is a folder to use in place of the recipe's encoder.name, or that holds its encoder.vectors.
	Encoder string
	// Checkpoints is the folder in which a run saves its state.
	Checkpoints string
	// Device is the one to train on, as learner.ChooseDevice gave it. The default is the CPU.
	Device   onnx.Device
	Progress io.Writer
	// Stepped, if set, is told of each step that is done, and of its loss.
	Stepped func(done, steps int, loss float64)
	// Saved, if set, is given the path of each checkpoint once it is whole.
	Saved func(path string) error
}

// Run is one training of one recipe on one set of data.
type Run struct {
	// Encoder is the pretrained encoder, which Build needs too.
	Encoder *pretrained.Checkpoint

	recipe     *recipe.Recipe
	data       *data
	learner    *learner.Learner
	reader     family.Reader
	checkpoint string
	state      runState
	best       weights.Set
	options    Options
	// prior is fitPrior, run once.
	prior func() prior
}

// NewRun checks a recipe's data and encoder. If the same run was interrupted
// before, it takes up that run's checkpoint.
func NewRun(ctx context.Context, r *recipe.Recipe, options Options) (*Run, error) {
	sources, err := readAll(ctx, r, options)
	if err != nil {
		return nil, err
	}
	return newRun(ctx, r, sources, options)
}

// readAll reads a recipe's corpus and knowledge.
func readAll(ctx context.Context, r *recipe.Recipe, options Options) (*sources, error) {
	sources, err := readSources(r, options.Data)
	if err != nil {
		return nil, err
	}
	if err := sources.readTaught(r, options.Data); err != nil {
		return nil, err
	}
	if sources.knowledge, err = readKnowledge(ctx, r, options.Data); err != nil {
		return nil, err
	}
	fmt.Fprint(options.Progress, sources.report)
	return sources, nil
}

func newRun(ctx context.Context, r *recipe.Recipe, sources *sources, options Options) (*Run, error) {
	encoder, err := sources.encoder(ctx, r, options)
	if err != nil {
		return nil, err
	}
	run := &Run{Encoder: encoder, recipe: r, options: options}
	run.prior = sync.OnceValue(run.fitPrior)
	if run.data, err = prepare(r, sources, encoder); err != nil {
		return nil, err
	}
	run.learner, err = learner.New(learner.Plan{
		Recipe: r, Manifest: run.data.manifest, Config: encoder.Config, Encoder: network.EncoderParameters(encoder.Weights),
		Pooler: encoder.Pooler, Documents: slices.Concat(run.data.train, run.data.taught), MaskID: run.data.maskID, Device: options.Device,
	})
	if err != nil {
		return nil, err
	}
	run.reader = run.learner.Reader(run.data.manifest)
	if err := run.resume(options.Checkpoints, sources.fold); err != nil {
		run.Close()
		return nil, err
	}
	return run, nil
}

// Close frees the network. The checkpoint stays until Forget.
func (r *Run) Close() { r.learner.Close() }

// Train runs the remaining epochs. It returns the trained model: a bundle with
// its weights but no graphs yet. If ctx ends first, it saves a checkpoint.
func (r *Run) Train(ctx context.Context) (*bundle.Bundle, error) {
	perEpoch := r.learner.StepsPerEpoch()
	bar := newProgress(r.options.Progress, r.state.Step, perEpoch, r.recipe.Training.Epochs)
	defer bar.close()
	for len(r.state.Epochs) < r.recipe.Training.Epochs {
		err := r.epoch(ctx, bar)
		if err != nil && ctx.Err() == nil {
			return nil, err
		}
		if err := r.save(); err != nil {
			return nil, err
		}
		if err != nil {
			return nil, fmt.Errorf("stopped after step %d; the same command goes on from there: %w", r.state.Step, err)
		}
	}
	return r.trained()
}

// epoch finishes the current epoch, and scores it.
func (r *Run) epoch(ctx context.Context, bar *progress) error {
	number := len(r.state.Epochs)
	batches := r.learner.Batches(number)
	due := time.Now().Add(checkpointInterval)
	for _, batch := range batches[r.state.Step-number*len(batches):] {
		if err := ctx.Err(); err != nil {
			return err
		}
		began := time.Now()
		loss, pieces, err := r.learner.Step(r.state.Step, batch)
		if err != nil {
			return err
		}
		r.state.Step++
		r.state.LossSum += loss
		bar.step(loss, pieces, time.Since(began))
		if r.options.Stepped != nil {
			r.options.Stepped(r.state.Step, len(batches)*r.recipe.Training.Epochs, loss)
		}
		if now := time.Now(); now.After(due) {
			if err := r.save(); err != nil {
				return err
			}
			due = time.Now().Add(max(checkpointInterval, workPerSave*time.Since(now)))
		}
	}

	result, err := r.develop(ctx)
	if err != nil {
		return err
	}
	result.Loss = r.state.LossSum / float64(len(batches))
	if number == 0 || merit(result.Scores) >= merit(r.state.Epochs[r.state.Best].Scores) {
		if r.best, err = r.learner.Weights(); err != nil {
			return err
		}
		r.state.Best = number
	}
	r.state.Epochs, r.state.LossSum = append(r.state.Epochs, result), 0
	bar.epoch(number, result)
	return nil
}

// Epochs returns what each finished epoch scored.
func (r *Run) Epochs() []Epoch { return r.state.Epochs }

func (r *Run) trained() (*bundle.Bundle, error) {
	// Adapters and RPCNNs are kept in half precision, so that a model is small enough to ship.
	saved, err := r.best.Safetensors(r.recipe.Encoder.LoRARank > 0 || r.recipe.Family == rpcnn.Family, nil)
	if err != nil {
		return nil, err
	}
	best, manifest := r.state.Epochs[r.state.Best], r.data.manifest
	manifest.Thresholds, manifest.Calibration = best.Thresholds, best.Calibration
	manifest.Scores = map[string]float64{"epoch": float64(r.state.Best + 1), "loss": best.Loss}
	maps.Copy(manifest.GetScores(), best.Scores)
	files := map[string][]byte{WeightsFile: saved}
	if best.Calibration.GetClues() {
		files[bundle.CluesFile] = r.prior().clues.Marshal()
	}
	maps.Copy(files, r.data.files)
	return bundle.New(manifest, files)
}
