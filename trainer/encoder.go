package trainer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/services/inference/rpcnn"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/vectors"
)

// encoder returns what a recipe's network stands on: a pretrained encoder, or word vectors.
func (s *sources) encoder(ctx context.Context, r *recipe.Recipe, options Options) (*pretrained.Checkpoint, error) {
	var reserved []string
	if r.Family == rpcnn.Family {
		reserved = rpcnn.Reserved
	}
	switch e := r.Encoder; {
	case !r.ReadsWords():
		return loadEncoder(ctx, e, options.Encoder, options.Progress)
	case e.Vectors != "":
		return vectors.Load(inFolder(cmp.Or(options.Encoder, options.Data), e.Vectors), s.trainingTexts(), reserved...)
	case e.CBOW == nil:
		return vectors.Random(s.trainingTexts(), e.Dimensions, reserved...), nil
	}
	// CBOW can take long, so the corpus is checked first.
	if _, err := prepare(r, s, vectors.Random(nil, r.Encoder.Dimensions)); err != nil {
		return nil, err
	}
	texts := s.trainingTexts()
	for _, name := range r.Encoder.Text() {
		if err := s.addDigest(options.Data, name); err != nil {
			return nil, fmt.Errorf("encoder.cbow.text: %w", err)
		}
		documents, err := formats.ReadFile(inFolder(options.Data, name), formats.ReadOptions{})
		if err != nil {
			return nil, fmt.Errorf("encoder.cbow.text: %w", err)
		}
		for _, doc := range documents {
			texts = append(texts, doc.GetText())
		}
	}
	learned, err := vectors.CBOW{Dimensions: r.Encoder.Dimensions, Epochs: cmp.Or(r.Encoder.CBOW.Epochs, vectors.DefaultEpochs), Seed: r.Training.Seed}.Learn(ctx, texts)
	if err != nil {
		return nil, err
	}
	return learned.Checkpoint(reserved...), nil
}

// EncoderOf loads the very encoder that a model was trained on: from the hub, or
// from folder if that is set. A model that learned its own words needs neither.
func EncoderOf(ctx context.Context, trained *bundle.Bundle, folder string, progress io.Writer) (*pretrained.Checkpoint, error) {
	r, err := recipe.Parse([]byte(trained.Manifest.GetRecipe()))
	if err != nil {
		return nil, fmt.Errorf("the model's recipe: %w", err)
	}
	encoder := trained.Manifest.GetEncoder()
	if r.LearnsWords() {
		vocab, err := trained.Read(ctx, bundle.VocabFile)
		return vectors.Blank(vocab, int(encoder.GetHiddenSize())), err
	}
	return loadEncoder(ctx, recipe.Encoder{Name: encoder.GetName(), Checksums: encoder.GetChecksums(), Layers: r.Encoder.Layers}, folder, progress)
}

// loadEncoder loads a pretrained encoder, or the copy of it in folder if that is set.
func loadEncoder(ctx context.Context, e recipe.Encoder, folder string, progress io.Writer) (*pretrained.Checkpoint, error) {
	if folder != "" {
		if _, err := os.Stat(folder); err != nil {
			return nil, fmt.Errorf("--encoder must name a folder: %w", err)
		}
		e.Name = folder
	}
	encoder, err := pretrained.Load(ctx, e.Name, pretrained.Options{Checksums: e.Checksums, Progress: progress})
	if err != nil {
		return nil, err
	}
	return encoder, encoder.KeepLayers(e.Layers)
}
