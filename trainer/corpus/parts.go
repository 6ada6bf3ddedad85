package corpus

import (
	"crypto/sha256"
	"encoding/binary"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// Part is what a document is used for.
type Part int

// The parts of a corpus.
const (
	Train Part = iota
	Development
	Test
)

// PartOf assigns a document by its text alone, so that equal texts share a part
// whatever their ids, files or order. The first 8 bytes of the text's SHA-256, as a
// big-endian fraction of 1, fall in the test share first and the development share next.
func PartOf(doc *medrelv1.Document, developmentShare, testShare float64) Part {
	sum := sha256.Sum256([]byte(doc.GetText()))
	switch at := float64(binary.BigEndian.Uint64(sum[:])) / (1 << 64); {
	case at < testShare:
		return Test
	case at < testShare+developmentShare:
		return Development
	}
	return Train
}
