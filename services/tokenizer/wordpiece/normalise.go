package wordpiece

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// ideographs are the characters that BERT makes words of their own. The gap
// before U+2B920 is Hugging Face's, whose ids the encoders were trained on.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4DBF, Stride: 1}, {Lo: 0x4E00, Hi: 0x9FFF, Stride: 1}, {Lo: 0xF900, Hi: 0xFAFF, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}

func (e *encoder) readASCII(c byte, at int32) {
	switch {
	case 'a' <= c && c <= 'z', '0' <= c && c <= '9':
		e.add(rune(c), at)
	case c == ' ', c == '\t', c == '\n', c == '\r':
		e.endWord()
	case 'A' <= c && c <= 'Z':
		if e.opts.Lowercase {
			c += 'a' - 'A'
		}
		e.add(rune(c), at)
	case ' ' < c && c < unicode.MaxASCII:
		e.endWord()
		e.add(rune(c), at)
		e.endWord()
	}
}

// read takes a character outside ASCII.
func (e *encoder) read(r rune, at int32) {
	switch {
	case unicode.Is(ideographs, r):
		e.endWord()
		e.decompose(r, at)
		e.endWord()
	case r == utf8.RuneError, unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
		// Dropped, without ending the word.
	case unicode.IsSpace(r):
		e.endWord()
	default:
		e.decompose(r, at)
	}
}

func (e *encoder) decompose(r rune, at int32) {
	if !e.opts.StripAccents {
		e.fold(r, at)
		return
	}
	for _, part := range norm.NFD.String(string(r)) {
		if !unicode.Is(unicode.Mn, part) {
			e.fold(part, at)
		}
	}
}

func (e *encoder) fold(r rune, at int32) {
	switch {
	case r < utf8.RuneSelf:
		e.readASCII(byte(r), at)
	case unicode.IsPunct(r):
		e.endWord()
		e.add(r, at)
		e.endWord()
	case !e.opts.Lowercase:
		e.add(r, at)
	case r == 'İ': // the one letter whose lower case is two characters
		e.add('i', at)
		e.add('\u0307', at)
	default:
		e.add(unicode.ToLower(r), at)
	}
}
