package vectors

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/medrel/medrel/trainer/pretrained"
)

// The settings of word2vec's own program.
const (
	cbowReach     = 5
	cbowNegatives = 5
	cbowRate      = 0.05
	// frequentShare is the share of a text above which a word is often skipped.
	frequentShare = 1e-3
	noisePower    = 0.75
)

// DefaultEpochs suits a text of about a million words. A larger one needs fewer.
const DefaultEpochs = 20

// spread is the root mean square of the values that CBOW gives.
const spread = 1

// CBOW learns word vectors by the continuous bag of words with negative sampling
// (Mikolov et al. 2013). It runs on one core, so that a seed gives one result.
type CBOW struct {
	Dimensions, Epochs int
	Seed               uint64
}

// Learned is word vectors, the most frequent word first.
type Learned struct {
	words      []string
	dimensions int
	values     []float32
}

// Learn gives a vector to each word that texts use more than once, up to the commonWords most frequent.
func (c CBOW) Learn(ctx context.Context, texts []string) (*Learned, error) {
	if c.Dimensions < 2 || c.Dimensions > mostDimensions || c.Epochs < 1 {
		return nil, fmt.Errorf("CBOW needs from 2 to %d dimensions, and at least 1 epoch", mostDimensions)
	}
	words, counts, all := index(texts)
	if len(words) < 2 {
		return nil, errors.New("the text is too short for word vectors: fewer than two words occur twice")
	}
	m := newCBOWModel(counts, c.Dimensions, rand.New(rand.NewPCG(c.Seed, 0)))
	total, done := 0, 0
	for _, count := range counts {
		total += count
	}
	var kept []int32
	for range c.Epochs {
		for _, text := range all {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			kept = kept[:0]
			for _, word := range text {
				if rarity := frequentShare * float64(total) / float64(counts[word]); m.random.Float64() < math.Sqrt(rarity)+rarity {
					kept = append(kept, word)
				}
			}
			for i := range kept {
				progress := (float64(done) + float64(i*len(text))/float64(len(kept))) / float64(total*c.Epochs)
				m.learn(kept, i, float32(cbowRate*max(1-progress, 1e-4)))
			}
			done += len(text)
		}
	}
	standardise(m.input, c.Dimensions)
	return &Learned{words, c.Dimensions, m.input}, nil
}

// index returns the words to learn with their counts, and the texts as indexes of them.
func index(texts []string) (words []string, counts []int, all [][]int32) {
	seen := map[string]int{}
	for _, text := range texts {
		for _, word := range wordsOf([]string{text}) {
			if seen[word]++; seen[word] == 2 {
				words = append(words, word)
			}
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(seen[b], seen[a]) })
	words = words[:min(len(words), commonWords)]
	ids := map[string]int32{}
	for i, word := range words {
		ids[word], counts = int32(i), append(counts, seen[word])
	}
	all = make([][]int32, len(texts))
	for i, text := range texts {
		for _, word := range wordsOf([]string{text}) {
			if id, ok := ids[word]; ok {
				all[i] = append(all[i], id)
			}
		}
	}
	return words, counts, all
}

type cbowModel struct {
	input, output []float32
	// noise holds each word as often as it is to be drawn for a negative.
	noise           []int32
	context, change []float32
	random          *rand.Rand
}

func newCBOWModel(counts []int, dimensions int, random *rand.Rand) *cbowModel {
	m := &cbowModel{
		input: make([]float32, len(counts)*dimensions), output: make([]float32, len(counts)*dimensions),
		context: make([]float32, dimensions), change: make([]float32, dimensions), random: random,
	}
	for i := range m.input {
		m.input[i] = (random.Float32() - 0.5) / float32(dimensions)
	}
	for word, count := range counts {
		m.noise = append(m.noise, slices.Repeat([]int32{int32(word)}, int(math.Round(math.Pow(float64(count), noisePower))))...)
	}
	return m
}

func (m *cbowModel) row(of []float32, word int32) []float32 {
	return of[int(word)*len(m.context):][:len(m.context)]
}

// learn takes one step towards telling the word at a place from noise, by the mean of its neighbours.
func (m *cbowModel) learn(text []int32, at int, rate float32) {
	reach := 1 + m.random.IntN(cbowReach)
	sides := [2][]int32{text[max(0, at-reach):at], text[at+1 : min(len(text), at+1+reach)]}
	clear(m.context)
	clear(m.change)
	for _, side := range sides {
		for _, word := range side {
			addScaled(m.context, m.row(m.input, word), 1/float32(len(sides[0])+len(sides[1])))
		}
	}
	m.predict(text[at], 1, rate)
	for range cbowNegatives {
		if word := m.noise[m.random.IntN(len(m.noise))]; word != text[at] {
			m.predict(word, 0, rate)
		}
	}
	for _, side := range sides {
		for _, word := range side {
			addScaled(m.row(m.input, word), m.change, 1)
		}
	}
}

func (m *cbowModel) predict(word int32, truth, rate float32) {
	output, logit := m.row(m.output, word), float32(0)
	for i, x := range m.context {
		logit += x * output[i]
	}
	step := rate * (truth - float32(1/(1+math.Exp(float64(-logit)))))
	addScaled(m.change, output, step)
	addScaled(output, m.context, step)
}

func addScaled(to, x []float32, scale float32) {
	for i, value := range x[:len(to)] {
		to[i] += scale * value
	}
}

// standardise takes out the direction that all vectors share, and the size that
// only says how long they were trained.
func standardise(values []float32, dimensions int) {
	mean, squares := make([]float32, dimensions), 0.0
	for vector := range slices.Chunk(values, dimensions) {
		addScaled(mean, vector, float32(dimensions)/float32(len(values)))
	}
	for i := range values {
		values[i] -= mean[i%dimensions]
		squares += float64(values[i] * values[i])
	}
	scale := float32(spread / math.Sqrt(squares/float64(len(values))))
	for i := range values {
		values[i] *= scale
	}
}

// Checkpoint returns the vectors as a network reads them, after some reserved words.
func (l *Learned) Checkpoint(reserved ...string) *pretrained.Checkpoint {
	t := newTable(l.dimensions, reserved)
	for i, word := range l.words {
		t.add(word, l.values[i*l.dimensions:][:l.dimensions])
	}
	return t.checkpoint("CBOW word vectors", nil)
}

// Write writes word2vec's text format.
func (l *Learned) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, len(l.words), l.dimensions)
	for i, word := range l.words {
		line := []byte(word)
		for _, value := range l.values[i*l.dimensions:][:l.dimensions] {
			line = strconv.AppendFloat(append(line, ' '), float64(value), 'g', -1, 32)
		}
		fmt.Fprintf(out, "%s\n", line)
	}
	return out.Flush()
}
