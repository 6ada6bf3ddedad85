package formats

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

func isProse(head []byte) bool { return whyUnread(head) == "" }

// readPlainText reads a file as one document, whose id is the file's name.
func readPlainText(src *source) documents {
	return func(yield func(*medrelv1.Document, error) bool) {
		text, err := io.ReadAll(io.LimitReader(src, textBytes+1))
		switch {
		case err != nil:
			yield(nil, fileError(src.name, err))
		case len(text) > textBytes || utf8.RuneCount(text) > limits.Characters:
			yield(nil, src.refuse(fault.LimitExceeded, 0, "", textTooLong))
		case !src.fits(text):
			yield(nil, src.refuse(fault.InvalidRequest, firstMisfitLine(src, text), "", misfitBytes))
		default:
			yield(&medrelv1.Document{Id: strings.ToValidUTF8(src.name, "\ufffd"), Text: string(text)}, nil)
		}
	}
}

func firstMisfitLine(src *source, text []byte) int {
	number := 1
	for line := range bytes.Lines(text) {
		if !src.fits(line) {
			break
		}
		number++
	}
	return number
}
