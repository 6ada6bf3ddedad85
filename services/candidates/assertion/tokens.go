package assertion

import (
	"strings"
	"unicode"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// token is a mention, a cue, or any other word or sign.
type token struct {
	// word is in lower case. A mention has none, and a cue has its first.
	word       string
	start, end int
	roles      role
	// opens is set on the first token of a sentence.
	opens bool
	// breaks counts the line breaks before it.
	breaks int

	section   role
	assertion medrelv1.Assertion
	listed    bool
	doubted   bool
	// list numbers the run of mentions that it belongs to, as in "A, B and C".
	list int
}

func (t *token) is(r role) bool { return t.roles&r != 0 }

// tokens is a text or a part of one.
type tokens []token

var nothing token

// at returns a token with no role outside the bounds.
func (ts tokens) at(i int) *token {
	if i < 0 || i >= len(ts) {
		return &nothing
	}
	return &ts[i]
}

func (ts tokens) roles() (all role) {
	for i := range ts {
		all |= ts[i].roles
	}
	return all
}

func (ts tokens) has(r role) bool { return ts.roles()&r != 0 }

// sentences splits the tokens, and shares them with the result.
func (ts tokens) sentences() (all []tokens) {
	start := 0
	for i := 1; i <= len(ts); i++ {
		if i == len(ts) || ts[i].opens {
			all, start = append(all, ts[start:i]), i
		}
	}
	return all
}

// tokenize also returns the token of each mention, or -1 for one whose type has no role.
// A mention that starts inside another shares its token.
func tokenize(text []rune, sentences []*medrelv1.Span, mentions []*medrelv1.Mention, kinds map[string]role) (ts tokens, tokenOf []int) {
	words := make(tokens, 0, len(text)/4)
	at := 0
	for _, m := range mentions {
		if start, end := int(m.GetStart()), int(m.GetEnd()); kinds[m.GetType()] != 0 && start >= at {
			words, at = append(appendWords(words, text, at, start), token{start: start, end: end, roles: kinds[m.GetType()]}), end
		}
	}
	words = appendWords(words, text, at, len(text))
	markSentences(words, text, sentences)
	ts = joinCues(words)

	tokenOf = make([]int, len(mentions))
	at = 0
	for i, m := range mentions {
		if tokenOf[i] = -1; kinds[m.GetType()] != 0 {
			for ts[at].end <= int(m.GetStart()) {
				at++
			}
			tokenOf[i] = at
		}
	}
	return ts, tokenOf
}

// appendWords reads "mother's" as "mother", and "doesn't" as "not".
func appendWords(words tokens, text []rune, from, to int) tokens {
	wordEnd := func(at int) int {
		for at < to && (unicode.IsLetter(text[at]) || unicode.IsDigit(text[at])) {
			at++
		}
		return at
	}
	for at := from; at < to; {
		if !unicode.IsGraphic(text[at]) || unicode.IsSpace(text[at]) {
			at++
			continue
		}
		end := max(wordEnd(at), at+1)
		word := strings.ToLower(string(text[at:end]))
		if end+1 < to && (text[end] == '\'' || text[end] == '’') && wordEnd(end+1) == end+2 {
			if end += 2; unicode.ToLower(text[end-1]) == 't' {
				word = "not"
			}
		}
		words, at = append(words, token{word: word, start: at, end: end}), end
	}
	return words
}

// shortLine is the width in characters below which no program wraps text.
const shortLine = 30

// markSentences also ends a sentence at a line break that the splitter passed
// over, as it does in notes without capitals, where the line was not wrapped.
func markSentences(words tokens, text []rune, sentences []*medrelv1.Span) {
	lineStart := 0
	for i := range words {
		w, before := &words[i], words.at(i-1)
		for len(sentences) > 0 && int(sentences[0].GetStart()) <= w.start {
			w.opens, sentences = true, sentences[1:]
		}
		for at := before.end; at < w.start; at++ {
			if text[at] == '\n' || text[at] == '\r' && text[at+1] != '\n' {
				w.breaks++
			}
		}
		if w.breaks > 0 {
			unfinished, _ := cues().longest(words[max(0, i-1):i])
			w.opens = w.opens || before.roles&w.roles != 0 || w.end-lineStart < shortLine && unfinished&^(dose|genre) == 0
			lineStart = w.start
		}
	}
}

func joinCues(words tokens) tokens {
	joined := words[:0]
	for i := 0; i < len(words); {
		w := words[i]
		roles, length := cues().longest(words[i:])
		if roles&^genre == 0 && isAmount(w.word) {
			roles |= dose
		}
		w.roles, w.end = w.roles|roles, words[i+length-1].end
		joined, i = append(joined, w), i+length
	}
	return joined
}

// isAmount is true of "40", "10mg", "q8h" and "x3".
func isAmount(word string) bool {
	word = strings.TrimLeft(word, "qx")
	return word != "" && '0' <= word[0] && word[0] <= '9'
}
