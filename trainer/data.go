package trainer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/services/candidates/lexicon"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/services/tokenizer/scripts"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
	"github.com/medrel/medrel/trainer/corpus"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/recipe"
)

// sources is a recipe's corpus as it was read.
type sources struct {
	train, development []*medrelv1.Document
	digests            map[string]string
}

// data is a recipe's corpus made ready for its encoder.
type data struct {
	manifest    *medrelv1.Manifest
	examples    []*corpus.Example
	development []*corpus.Document
	lexicon     []byte
	maskID      int32
}

func readSources(r *recipe.Recipe, folder string) (*sources, error) {
	s := &sources{digests: map[string]string{}}
	for _, name := range slices.Concat(r.Data.Train, r.Data.Development) {
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(folder, name)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("%w; --data names the folder of the recipe's files", err)
		}
		s.digests[name] = fmt.Sprintf("%x", sha256.Sum256(content))
		documents, err := formats.ReadFile(path, formats.ReadOptions{})
		if err != nil {
			return nil, err
		}
		if slices.Contains(r.Data.Train, name) {
			s.train = append(s.train, documents...)
		} else {
			s.development = append(s.development, documents...)
		}
	}
	return s, nil
}

// loadEncoder loads the encoder of that name, or the copy of it in folder if that is set.
func loadEncoder(ctx context.Context, name string, checksums map[string]string, folder string, progress io.Writer) (*pretrained.Checkpoint, error) {
	if folder != "" {
		if _, err := os.Stat(folder); err != nil {
			return nil, fmt.Errorf("--encoder must name a folder: %w", err)
		}
		name = folder
	}
	return pretrained.Load(ctx, name, pretrained.Options{Checksums: checksums, Progress: progress})
}

func newTokenizer(encoder *pretrained.Checkpoint) (*wordpiece.Tokenizer, error) {
	return wordpiece.New(encoder.Vocab, wordpiece.Options{Lowercase: encoder.Lowercase, StripAccents: encoder.StripAccents})
}

func prepare(r *recipe.Recipe, s *sources, encoder *pretrained.Checkpoint) (*data, error) {
	if int(r.Encoder.Window) > encoder.Config.MaxPositions {
		return nil, fmt.Errorf("encoder.window is %d, but %s has only %d positions", r.Encoder.Window, encoder.Name, encoder.Config.MaxPositions)
	}
	tokenizer, err := newTokenizer(encoder)
	if err != nil {
		return nil, err
	}
	cls, hasCLS := tokenizer.ID("[CLS]")
	sep, hasSEP := tokenizer.ID("[SEP]")
	mask, hasMask := tokenizer.ID("[MASK]")
	if !hasCLS || !hasSEP || !hasMask {
		return nil, fmt.Errorf("the vocabulary of %s lacks [CLS], [SEP] or [MASK]", encoder.Name)
	}
	d := &data{maskID: mask, manifest: &medrelv1.Manifest{
		Task: r.Task.Proto(), Family: r.Family, Features: pairing.FeatureNames,
		Recipe: r.Text, DataDigests: s.digests, Credits: r.Credits,
		Encoder: &medrelv1.Encoder{
			Name: r.Encoder.Name, Checksums: encoder.Checksums, Lowercase: encoder.Lowercase, StripAccents: encoder.StripAccents,
			Window: r.Encoder.Window, Overlap: r.Encoder.Overlap, HiddenSize: int32(encoder.Config.HiddenSize), ClsId: cls, SepId: sep,
		},
	}}

	var texts []string
	var annotated []*medrelv1.Document
	related := false
	for i, source := range slices.Concat(s.train, s.development) {
		document, err := corpus.Prepare(d.manifest.GetTask(), tokenizer, source)
		if err != nil {
			return nil, err
		}
		annotated = append(annotated, document.Source)
		if i >= len(s.train) {
			d.development = append(d.development, document)
			continue
		}
		texts = append(texts, source.GetText())
		d.examples = append(d.examples, document.Examples(d.manifest)...)
		for c := range document.Step.GetCandidates() {
			related = related || document.Related(int32(c))
		}
	}
	if !related {
		return nil, errors.New("data.train has nothing to learn from: no relation joins the concept ids of two mentions, head first, with the task's types")
	}
	d.manifest.Scripts = scripts.Of(texts)
	d.lexicon = lexicon.Learn(annotated).Marshal()
	return d, nil
}
