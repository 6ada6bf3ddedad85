// Package pretrained loads a BERT encoder in Hugging Face's layout, from the hub
// or from a folder.
package pretrained

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/medrel/medrel/trainer/weights"
)

const (
	configFile          = "config.json"
	tokenizerConfigFile = "tokenizer_config.json" //nolint:gosec // not that kind of token
	vocabFile           = "vocab.txt"
	tokenizerFile       = "tokenizer.json" //nolint:gosec // nor this
	safetensorsFile     = "model.safetensors"
	torchFile           = "pytorch_model.bin"
)

// Options say how to load a checkpoint. The zero value pins nothing and is silent.
type Options struct {
	// Checksums pins files: each must exist and have this hex SHA-256.
	Checksums map[string]string
	// Progress is told of downloads.
	Progress io.Writer
}

// Checkpoint is a pretrained encoder and what its tokenizer needs.
type Checkpoint struct {
	// Name is the name on the hub, or the last element of the folder's path.
	Name   string
	Config Config
	// Vocab has one word piece a line, in the order of their ids.
	Vocab                   []byte
	Lowercase, StripAccents bool
	// Weights has exactly the tensors of Config.Shapes.
	Weights weights.Set
	// Pooler has the "weight" [out, in] and "bias" of the layer over [CLS], if there is one.
	Pooler weights.Set
	// Checksums has the hex SHA-256 of each file that was read or pinned.
	Checksums map[string]string
}

// Load reads the folder called name or, if there is none, the hub's model.
func Load(ctx context.Context, name string, opts Options) (*Checkpoint, error) {
	checkpoint, err := load(ctx, name, opts)
	if err != nil {
		return nil, fmt.Errorf("encoder %q: %w", name, err)
	}
	return checkpoint, nil
}

func load(ctx context.Context, name string, opts Options) (*Checkpoint, error) {
	checkpoint := &Checkpoint{Name: name, Checksums: map[string]string{}}
	from := &files{pins: map[string]string{}, sums: checkpoint.Checksums}
	for file, sum := range opts.Checksums {
		if !filepath.IsLocal(file) {
			return nil, fmt.Errorf("cannot pin %q: it is not the name of a file in a model", file)
		}
		if sum = strings.ToLower(sum); !isSHA256(sum) {
			return nil, fmt.Errorf("the pinned checksum of %s is not a SHA-256: give its 64 hex digits", file)
		}
		from.pins[file] = sum
	}

	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir():
		dir, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		checkpoint.Name, from.source = filepath.Base(dir), folder(dir)
	case err == nil:
		return nil, errors.New("this is a file: name the folder that holds config.json and the weights")
	case hubName.MatchString(name):
		if from.source, err = newHub(name, from.pins, opts.Progress); err != nil {
			return nil, err
		}
	default:
		return nil, errors.New("there is no such folder, and it is not a hub name such as google-bert/bert-base-uncased")
	}

	// The small files come first, so that the wrong kind of model costs no download.
	var err error
	if checkpoint.Config, err = readConfig(ctx, from); err != nil {
		return nil, err
	}
	if checkpoint.Lowercase, checkpoint.StripAccents, err = readCasing(ctx, from); err != nil {
		return nil, err
	}
	if checkpoint.Vocab, err = readVocab(ctx, from, checkpoint.Config); err != nil {
		return nil, err
	}
	if checkpoint.Weights, checkpoint.Pooler, err = readWeights(ctx, from, checkpoint.Config); err != nil {
		return nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(from.pins)) {
		if from.sums[file] != "" {
			continue
		}
		if _, _, err := from.first(ctx, file); err != nil {
			return nil, err
		}
	}
	return checkpoint, nil
}

// A source puts a model's files on disk.
type source interface {
	// fetch returns a file's path and hex SHA-256, or errAbsent if the model has none.
	fetch(ctx context.Context, file string) (path, sum string, err error)
}

var errAbsent = errors.New("it has no")

type folder string

func (f folder) fetch(ctx context.Context, file string) (path, sum string, err error) {
	if err := ctx.Err(); err != nil {
		return "", "", err
	}
	path = filepath.Join(string(f), file)
	// A link that leads nowhere is a broken copy, not a file that the model lacks.
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return "", "", errAbsent
	}
	sum, err = checksum(path)
	return path, sum, err
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// files checks a source's files against their pins, and records their checksums.
type files struct {
	source     source
	pins, sums map[string]string
}

// first returns the name and path of the first of choices that is pinned or, if
// none is, that exists.
func (f *files) first(ctx context.Context, choices ...string) (file, path string, err error) {
	if i := slices.IndexFunc(choices, func(file string) bool { return f.pins[file] != "" }); i >= 0 {
		choices = choices[i : i+1]
	}
	for _, file := range choices {
		path, sum, err := f.source.fetch(ctx, file)
		switch pin := f.pins[file]; {
		case errors.Is(err, errAbsent) && pin != "":
			return "", "", fmt.Errorf("it has no %s, whose checksum is pinned: %s", file, usePinned)
		case errors.Is(err, errAbsent):
			continue
		case err != nil:
			return "", "", err
		case pin != "" && pin != sum:
			return "", "", mismatch(file, sum, pin)
		}
		f.sums[file] = sum
		return file, path, nil
	}
	return "", "", fmt.Errorf("%w %s", errAbsent, strings.Join(choices, " or "))
}

// text is first for a text file, whose contents it returns as UTF-8.
func (f *files) text(ctx context.Context, choices ...string) (file string, text []byte, err error) {
	file, path, err := f.first(ctx, choices...)
	if err != nil {
		return "", nil, err
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return file, text, err
}

const usePinned = "name a folder that holds the pinned version of the encoder"

func mismatch(file, sum, pin string) error {
	return fmt.Errorf("%s has SHA-256 %s, not the pinned %s: %s", file, sum, pin, usePinned)
}
