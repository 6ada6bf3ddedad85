package formats

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func writeJSONLine(out *output, _ *medrelv1.Document, result *medrelv1.ExtractResponse) error {
	spaced, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(result)
	if err != nil {
		return err
	}
	// protojson varies its spacing from build to build on purpose.
	var line bytes.Buffer
	if err := json.Compact(&line, spaced); err != nil {
		return err
	}
	// JSON lets through some controls that a terminal obeys or a line reader splits at.
	rest := line.Bytes()
	for {
		at := bytes.IndexFunc(rest, isControl)
		if at < 0 {
			break
		}
		control, size := utf8.DecodeRune(rest[at:])
		out.printf(`%s\u%04x`, rest[:at], control)
		rest = rest[at+size:]
	}
	out.printf("%s\n", rest)
	return nil
}
