package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

// ReadTextLines yields the "text" of each JSON line or, in its place, why it has none.
func ReadTextLines(r io.Reader, name string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		src, err := newSource(r, name, ReadOptions{})
		if err == nil && src.archive != nil {
			err = src.refuse(fault.InvalidRequest, 0, "", "is an archive, not JSON lines")
		}
		if err != nil {
			yield("", err)
			return
		}
		lines := lineReader{in: src.Reader, limit: limits.RequestBytes}
		for {
			if err := lines.next(); err != nil {
				if !errors.Is(err, io.EOF) {
					yield("", fileError(name, err))
				}
				return
			}
			if (lines.tooLong || len(bytes.TrimSpace(lines.text)) > 0) && !yield(textOfLine(src, &lines)) {
				return
			}
		}
	}
}

func textOfLine(src *source, lines *lineReader) (string, error) {
	var line struct{ Text *string }
	switch {
	case lines.tooLong:
	case !src.fits(string(lines.text)):
		return "", src.refuse(fault.InvalidRequest, lines.number, "", "is not UTF-8")
	case json.Unmarshal(lines.text, &line) != nil || line.Text == nil:
		return "", src.refuse(fault.InvalidRequest, lines.number, "", `is not a JSON object with a string "text"`)
	case limits.CheckText(*line.Text) == nil:
		return *line.Text, nil
	}
	return "", src.refuse(fault.LimitExceeded, lines.number, "", textTooLong)
}

// WritePieces writes a text's pieces as a JSON line, or failure if that is set,
// so that each line of the input has one in the output.
func WritePieces(w io.Writer, pieces *medrelv1.Pieces, failure error) error {
	if failure != nil {
		return json.NewEncoder(w).Encode(map[string]string{"error": failure.Error()})
	}
	line := struct {
		IDs     []int32    `json:"ids"`
		Offsets [][2]int32 `json:"offsets"`
	}{append([]int32{}, pieces.GetIds()...), make([][2]int32, len(pieces.GetIds()))}
	for i := range line.Offsets {
		line.Offsets[i] = [2]int32{pieces.GetStarts()[i], pieces.GetEnds()[i]}
	}
	return json.NewEncoder(w).Encode(line)
}
