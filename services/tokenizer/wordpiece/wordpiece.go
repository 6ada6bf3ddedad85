// Package wordpiece cuts text into the word pieces of a BERT vocabulary, each with
// its place in the original text. Special tokens such as "[SEP]" are never added,
// and in a text they are plain characters.
package wordpiece

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

const (
	unknownToken       = "[UNK]"
	continuationPrefix = "##"
	// longestWord is the most characters of a word that BERT cuts into pieces.
	longestWord = 100
)

// Options say how text is normalised. An uncased encoder sets both.
type Options struct {
	Lowercase    bool
	StripAccents bool
}

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	opts    Options
	initial pieceSet
	inner   pieceSet // the "##" tokens, without that prefix
	unknown int32
}

// New reads a vocab.txt: one token a line, whose id is its line number from 0.
func New(vocab []byte, opts Options) (*Tokenizer, error) {
	if !utf8.Valid(vocab) {
		return nil, errors.New("the vocabulary is not UTF-8 text")
	}
	text := strings.TrimPrefix(string(vocab), "\ufeff")
	inner := strings.Count(text, continuationPrefix)
	t := &Tokenizer{
		opts:    opts,
		initial: pieceSet{ids: make(map[string]int32, max(0, strings.Count(text, "\n")-inner))},
		inner:   pieceSet{ids: make(map[string]int32, inner)},
	}
	var id int32
	for line := range strings.Lines(text) {
		set, piece := t.home(strings.TrimRight(line, " \t\r\n"))
		set.ids[piece] = id
		set.longest = max(set.longest, len(piece))
		id++
	}
	var ok bool
	if t.unknown, ok = t.ID(unknownToken); !ok {
		return nil, fmt.Errorf("the vocabulary has no line %s; it must be a BERT vocab.txt, with one token a line", unknownToken)
	}
	return t, nil
}

// IsCased says whether a vocab.txt has capital letters, which only a cased model's has.
func IsCased(vocab []byte) bool {
	return bytes.Contains(vocab, []byte("\nA\n")) || bytes.Contains(vocab, []byte("\nA\r\n"))
}

// ID returns the id of a token as the vocabulary spells it, such as "[CLS]" or "##ing".
func (t *Tokenizer) ID(token string) (int32, bool) {
	set, piece := t.home(token)
	id, ok := set.ids[piece]
	return id, ok
}

func (t *Tokenizer) home(token string) (*pieceSet, string) {
	if piece, ok := strings.CutPrefix(token, continuationPrefix); ok {
		return &t.inner, piece
	}
	return &t.initial, token
}

// Encode returns the pieces of text. Offsets count code points.
func (t *Tokenizer) Encode(text string) *medrelv1.Pieces {
	expected := utf8.RuneCountInString(text)/4 + len(text)/32 + 4
	e := encoder{Tokenizer: t, pieces: &medrelv1.Pieces{
		Ids:       make([]int32, 0, expected),
		Starts:    make([]int32, 0, expected),
		Ends:      make([]int32, 0, expected),
		Continues: make([]bool, 0, expected),
	}}
	var at int32
	for _, r := range text {
		if r < utf8.RuneSelf {
			e.readASCII(byte(r), at)
		} else {
			e.read(r, at)
		}
		at++
	}
	e.endWord()
	return e.pieces
}

type pieceSet struct {
	ids     map[string]int32
	longest int // in bytes
}

// longestPrefix returns the id and size of the longest piece that begins word.
// The size is 0 if there is none.
func (s *pieceSet) longestPrefix(word []byte) (id int32, size int) {
	for size = min(len(word), s.longest); size > 0; size-- {
		if size < len(word) && !utf8.RuneStart(word[size]) {
			continue
		}
		if id, ok := s.ids[string(word[:size])]; ok {
			return id, size
		}
	}
	return 0, 0
}

// encoder gathers normalised characters into a word, and cuts each finished word.
type encoder struct {
	*Tokenizer
	pieces *medrelv1.Pieces

	word       [longestWord * utf8.UTFMax]byte
	origin     [longestWord * utf8.UTFMax]int32 // the offset in the text behind each byte of word
	size       int                              // bytes used in word
	characters int                              // may pass longestWord, where word stops growing
	last       int32                            // the offset behind the last character
}

func (e *encoder) add(r rune, at int32) {
	e.last = at
	if e.characters++; e.characters > longestWord {
		return
	}
	for range utf8.EncodeRune(e.word[e.size:], r) {
		e.origin[e.size] = at
		e.size++
	}
}

// endWord takes the longest piece again and again. A word that cannot be covered
// in this way is unknown as a whole.
func (e *encoder) endWord() {
	if e.size == 0 {
		return
	}
	p, before := e.pieces, len(e.pieces.GetIds())
	set, done := &e.initial, 0
	for done < e.size && e.characters <= longestWord {
		id, size := set.longestPrefix(e.word[done:e.size])
		if size == 0 {
			break
		}
		e.emit(id, e.origin[done], e.origin[done+size-1]+1, done > 0)
		set, done = &e.inner, done+size
	}
	if done < e.size {
		p.Ids, p.Starts, p.Ends, p.Continues = p.GetIds()[:before], p.GetStarts()[:before], p.GetEnds()[:before], p.GetContinues()[:before]
		e.emit(e.unknown, e.origin[0], e.last+1, false)
	}
	e.size, e.characters = 0, 0
}

func (e *encoder) emit(id, start, end int32, continues bool) {
	p := e.pieces
	p.Ids = append(p.Ids, id)
	p.Starts = append(p.Starts, start)
	p.Ends = append(p.Ends, end)
	p.Continues = append(p.Continues, continues)
}
