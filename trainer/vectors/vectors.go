// Package vectors makes the word vectors that the families `cnn` and `rpcnn` read in place of an encoder.
package vectors

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/medrel/medrel/services/tokenizer/wordpiece"
	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/weights"
)

// commonWords is how many of a file's first, and so most frequent, words are kept
// for texts to come. Of the rest, only those of the training text are.
const commonWords = 100_000

var specials = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}

// table is a vocabulary in lower case, and its vectors.
type table struct {
	words      []string
	known      map[string]bool
	dimensions int
	values     []float32
	random     *rand.Rand
}

func newTable(dimensions int, reserved []string) *table {
	t := &table{known: map[string]bool{}, dimensions: dimensions, random: rand.New(rand.NewPCG(1, 1))}
	for _, word := range slices.Concat(reserved, specials) {
		t.add(word, nil)
	}
	return t
}

// add adds a word that is new, with a random vector if it has none.
func (t *table) add(word string, vector []float32) {
	if t.known[word] || strings.HasPrefix(word, "##") {
		return
	}
	for len(vector) < t.dimensions {
		vector = append(vector, (t.random.Float32()-0.5)/2)
	}
	t.known[word], t.words, t.values = true, append(t.words, word), append(t.values, vector...)
}

func (t *table) checkpoint(name string, checksums map[string]string) *pretrained.Checkpoint {
	c := Blank([]byte(strings.Join(t.words, "\n")+"\n"), t.dimensions)
	c.Name, c.Checksums, c.Weights[network.WordVectors] = name, checksums, weights.Tensor{Shape: []int{len(t.words), t.dimensions}, Data: t.values}
	return c
}

// Random returns untrained vectors for the words that texts use more than once.
// The others are unknown in training too, which is how that case is learned.
// The vocabulary opens with the reserved words.
func Random(texts []string, dimensions int, reserved ...string) *pretrained.Checkpoint {
	t, seen := newTable(dimensions, reserved), map[string]bool{}
	for _, word := range wordsOf(texts) {
		if seen[word] {
			t.add(word, nil)
		}
		seen[word] = true
	}
	return t.checkpoint("random word vectors", nil)
}

// Blank returns a vocabulary without vectors, for a model that has its own.
func Blank(vocab []byte, dimensions int) *pretrained.Checkpoint {
	return &pretrained.Checkpoint{
		Lowercase: true, Vocab: vocab, Weights: weights.Set{},
		Config: pretrained.Config{VocabSize: bytes.Count(vocab, []byte("\n")), HiddenSize: dimensions, MaxPositions: 1 << 14},
	}
}

// Load reads a GloVe or word2vec file, text or binary, gzipped if its name ends in .gz.
func Load(path string, texts []string, reserved ...string) (*pretrained.Checkpoint, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	in := io.TeeReader(file, sum)
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if in, err = gzip.NewReader(in); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	wanted := map[string]bool{}
	for _, word := range wordsOf(texts) {
		wanted[word] = true
	}
	var t *table
	err = read(bufio.NewReaderSize(in, longestLine), func(word string, vector []float32) {
		if t == nil {
			t = newTable(len(vector), reserved)
		}
		if word = strings.ToLower(strings.ToValidUTF8(word, "\ufffd")); len(t.words) < commonWords || wanted[word] {
			t.add(word, vector)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("%s is not a GloVe or word2vec file: %w", path, err)
	}
	name := filepath.Base(path)
	return t.checkpoint(name, map[string]string{name: fmt.Sprintf("%x", sum.Sum(nil))}), nil
}

// wordsOf cuts texts as the tokenizer does: with no pieces to cut into, it gives whole words.
func wordsOf(texts []string) (words []string) {
	tokenizer, _ := wordpiece.New([]byte("[UNK]"), wordpiece.Options{}) // That vocabulary is valid.
	for _, text := range texts {
		characters, pieces := []rune(text), tokenizer.Encode(text)
		for i, start := range pieces.GetStarts() {
			words = append(words, strings.ToLower(string(characters[start:pieces.GetEnds()[i]])))
		}
	}
	return words
}
