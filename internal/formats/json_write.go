package formats

import (
	"encoding/json/jsontext"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats/fhir"
)

func writeJSONLine(out *output, doc *medrelv1.Document, result *medrelv1.ExtractResponse) error {
	var message proto.Message = result
	if result == nil {
		message = doc
	}
	spaced, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return err
	}
	// protojson varies its spacing from build to build on purpose.
	line := jsontext.Value(spaced)
	if err := line.Compact(); err != nil {
		return err
	}
	out.jsonLine(line)
	return nil
}

func writeFHIR(out *output, doc *medrelv1.Document, result *medrelv1.ExtractResponse) error {
	bundle, omitted, err := fhir.Transaction(doc, result, time.Now())
	if err != nil || bundle == nil {
		return err
	}
	out.omit("relations other than CID", omitted.Relations)
	out.omit("relations that the wording rules out", omitted.RuledOut)
	out.omit("dates that are not in ISO 8601", omitted.Dates)
	out.jsonLine(bundle)
	return nil
}

// jsonLine escapes the controls that JSON lets through, which a terminal obeys or a line reader splits at.
func (o *output) jsonLine(line []byte) {
	for len(line) > 0 {
		plain := plainPrefix(line)
		r, size := utf8.DecodeRune(line[plain:])
		if size > 0 && isControl(r) {
			o.printf(`%s\u%04x`, line[:plain], r)
		} else {
			_, _ = o.buffer.Write(line[:plain+size])
		}
		line = line[plain+size:]
	}
	o.put("\n")
}
