package trainer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/services/inference/pairwise"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/vectors"
)

// sources is a recipe's corpus as it was read.
type sources struct {
	train, development []*medrelv1.Document
	digests            map[string]string
	knowledge          known
}

func inFolder(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

func readSources(r *recipe.Recipe, folder string) (*sources, error) {
	s := &sources{digests: map[string]string{}}
	met := map[string]bool{}
	for _, name := range slices.Concat(r.Data.Train, r.Data.Development) {
		var err error
		if s.digests[name], err = digest(inFolder(folder, name)); err != nil {
			return nil, fmt.Errorf("%w; --data names the folder of the recipe's files", err)
		}
		documents, err := formats.ReadFile(inFolder(folder, name), formats.ReadOptions{})
		if err != nil {
			return nil, err
		}
		for _, doc := range documents {
			switch met[doc.GetId()] = true; {
			case slices.Contains(r.Data.TestIDs, doc.GetId()):
			case slices.Contains(r.Data.DevelopmentIDs, doc.GetId()), !slices.Contains(r.Data.Train, name):
				s.development = append(s.development, doc)
			default:
				s.train = append(s.train, doc)
			}
		}
	}
	// A misspelt id would leave a test document in the training data.
	for _, id := range slices.Concat(r.Data.DevelopmentIDs, r.Data.TestIDs) {
		if !met[id] {
			return nil, fmt.Errorf("the recipe sets aside the document %q, which its data does not hold", id)
		}
	}
	return s, nil
}

// digest is the hex SHA-256 of a file, or of a folder's files in name order.
func digest(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	sum, folder := sha256.New(), os.DirFS(filepath.Dir(path))
	err = fs.WalkDir(folder, filepath.Base(path), func(name string, _ fs.DirEntry, err error) error {
		if info, statErr := fs.Stat(folder, name); err != nil || statErr != nil || !info.Mode().IsRegular() {
			return cmp.Or(err, statErr)
		}
		content, err := fs.ReadFile(folder, name)
		sum.Write(content)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("in %s: %w", filepath.Dir(path), err)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func (s *sources) trainingTexts() (texts []string) {
	for _, doc := range s.train {
		texts = append(texts, doc.GetText())
	}
	return texts
}

// encoder returns what a recipe's network stands on: a pretrained encoder, or word vectors.
func (s *sources) encoder(ctx context.Context, r *recipe.Recipe, options Options) (*pretrained.Checkpoint, error) {
	switch {
	case r.Family != pairwise.CNN:
		return loadEncoder(ctx, r.Encoder, options.Encoder, options.Progress)
	case r.Encoder.Vectors != "":
		return vectors.Load(inFolder(cmp.Or(options.Encoder, options.Data), r.Encoder.Vectors), s.trainingTexts())
	}
	return vectors.Random(s.trainingTexts(), r.Encoder.Dimensions), nil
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
