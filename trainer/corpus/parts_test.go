package corpus_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/trainer/corpus"
)

// The SHA-256 of "abc" begins with ba78, which is 0.7284 of the range.
func TestAPartDependsOnTheTextsHashAlone(t *testing.T) {
	doc := &medrelv1.Document{Id: "any", Text: "abc"}
	assert.Equal(t, corpus.Test, corpus.PartOf(doc, 0.1, 0.73))
	assert.Equal(t, corpus.Development, corpus.PartOf(doc, 0.01, 0.72))
	assert.Equal(t, corpus.Train, corpus.PartOf(doc, 0.02, 0.7))
}
