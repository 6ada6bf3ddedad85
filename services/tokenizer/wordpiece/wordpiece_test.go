package wordpiece_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
)

var (
	uncased = wordpiece.Options{Lowercase: true, StripAccents: true}
	tokens  = strings.Fields("[PAD] [UNK] [SEP] [ ] - sep he hepa ##t ##tic ##rin Hepa cafe café 肝 炎 a ##a i ##\u0307")
)

func newTokenizer(t *testing.T, opts wordpiece.Options) *wordpiece.Tokenizer {
	t.Helper()
	tokenizer, err := wordpiece.New([]byte(strings.Join(tokens, "\n")), opts)
	require.NoError(t, err)
	return tokenizer
}

func offsets(p *medrelv1.Pieces) [][2]int32 {
	spans := [][2]int32{}
	for i := range p.GetIds() {
		spans = append(spans, [2]int32{p.GetStarts()[i], p.GetEnds()[i]})
	}
	return spans
}

func TestEncode(t *testing.T) {
	for name, c := range map[string]struct {
		opts         wordpiece.Options
		text, pieces string
		offsets      [][2]int32
	}{
		"empty":                 {uncased, " \r\n", "", [][2]int32{}},
		"longest piece first":   {uncased, "Hepatic-HEPARIN", "hepa ##tic - hepa ##rin", [][2]int32{{0, 4}, {4, 7}, {7, 8}, {8, 12}, {12, 15}}},
		"unknown as a whole":    {uncased, "he hepatix", "he [UNK]", [][2]int32{{0, 2}, {3, 10}}},
		"special token is text": {uncased, "[SEP]", "[ sep ]", [][2]int32{{0, 1}, {1, 4}, {4, 5}}},
		"code point offsets":    {uncased, "🩺 Café肝炎", "[UNK] cafe 肝 炎", [][2]int32{{0, 1}, {2, 6}, {6, 7}, {7, 8}}},
		"dropped characters":    {uncased, "ca\u200bfe\u0301\x00\u00a0a", "cafe a", [][2]int32{{0, 5}, {8, 9}}},
		"cased":                 {wordpiece.Options{}, "Hepatic café HE", "Hepa ##tic café [UNK]", [][2]int32{{0, 4}, {4, 7}, {8, 12}, {13, 15}}},
		"lower case alone":      {wordpiece.Options{Lowercase: true}, "CAFÉ İ", "café i ##\u0307", [][2]int32{{0, 4}, {5, 6}, {5, 6}}},
		"word too long":         {uncased, strings.Repeat("a", 101) + " he", "[UNK] he", [][2]int32{{0, 101}, {102, 104}}},
	} {
		t.Run(name, func(t *testing.T) {
			got := newTokenizer(t, c.opts).Encode(c.text)
			var pieces []string
			for i, id := range got.GetIds() {
				pieces = append(pieces, tokens[id])
				assert.Equal(t, strings.HasPrefix(tokens[id], "##"), got.GetContinues()[i])
			}
			assert.Equal(t, c.pieces, strings.Join(pieces, " "))
			assert.Equal(t, c.offsets, offsets(got))
		})
	}
}

func TestEncodeConcurrently(t *testing.T) {
	tokenizer := newTokenizer(t, uncased)
	var group sync.WaitGroup
	for n := 93; n <= 100; n++ {
		group.Go(func() { assert.Len(t, tokenizer.Encode(strings.Repeat("á", n)).GetIds(), n) })
	}
	group.Wait()
}

func TestVocabularySavedOnWindows(t *testing.T) {
	tokenizer, err := wordpiece.New([]byte("\ufeff"+strings.Join(tokens, "\r\n")+"\r\n"), uncased)
	require.NoError(t, err)
	for want, token := range tokens {
		id, ok := tokenizer.ID(token)
		assert.True(t, ok, token)
		assert.EqualValues(t, want, id, token)
	}
	_, ok := tokenizer.ID("tic")
	assert.False(t, ok)
}

func TestBadVocabulary(t *testing.T) {
	_, err := wordpiece.New([]byte(`{"[UNK]": 0}`), uncased)
	require.ErrorContains(t, err, "no line [UNK]")
	_, err = wordpiece.New([]byte("[UNK]\ncaf\xe9"), uncased)
	require.ErrorContains(t, err, "not UTF-8")
}
