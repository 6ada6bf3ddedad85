package trainer

import (
	"context"
	"fmt"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/trainer/export"
	"github.com/medrel/medrel/trainer/learner"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/weights"
)

// Build makes the bundle that serves a trained model. It merges the weights into
// the encoder, exports the graphs, and checks them against the trained network
// on the ONNX Runtime library at the path runtime.
func Build(ctx context.Context, trained *bundle.Bundle, encoder *pretrained.Checkpoint, runtime string) (*bundle.Bundle, error) {
	return build(ctx, trained.Manifest, trained, encoder, runtime)
}

func build(ctx context.Context, manifest *medrelv1.Manifest, trained *bundle.Bundle, encoder *pretrained.Checkpoint, runtime string) (*bundle.Bundle, error) {
	files := map[string][]byte{bundle.VocabFile: encoder.Vocab}
	for name := range trained.Manifest.GetChecksums() {
		content, err := trained.Read(ctx, name)
		if err != nil {
			return nil, err
		}
		files[name] = content
	}
	learned, _, err := weights.ReadSafetensors(files[WeightsFile])
	if err != nil {
		return nil, err
	}
	base := network.EncoderParameters(encoder.Weights)
	if err := export.Graphs(files, runtime, manifest, encoder.Config, network.Merge(base, learned)); err != nil {
		return nil, fmt.Errorf("cannot export the network: %w", err)
	}
	built, err := bundle.New(manifest, files)
	if err != nil {
		return nil, err
	}

	reference, err := learner.Load(encoder.Config, base, learned)
	if err != nil {
		return nil, err
	}
	defer reference.Close()
	tokenizer, err := newTokenizer(encoder)
	if err != nil {
		return nil, err
	}
	if err := export.Check(ctx, built, runtime, reference.Reader(manifest), tokenizer); err != nil {
		return nil, err
	}
	return built, nil
}
