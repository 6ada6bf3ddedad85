package formats

import "unicode/utf8"

// indexedText cuts a text at code-point offsets in constant time.
type indexedText struct {
	text   string
	length int
	starts []int32 // the byte at which each code point starts; nil for ASCII
}

func indexText(text string) indexedText {
	t := indexedText{text: text, length: utf8.RuneCountInString(text)}
	if t.length != len(text) {
		t.starts = make([]int32, 0, t.length+1)
		for at := range text {
			t.starts = append(t.starts, int32(at))
		}
		t.starts = append(t.starts, int32(len(text)))
	}
	return t
}

func (t indexedText) cut(start, end int) string {
	if t.starts == nil {
		return t.text[start:end]
	}
	return t.text[t.starts[start]:t.starts[end]]
}
