package corpus

import (
	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/trainer/tcm"
)

// Source is a corpus as it was read.
type Source struct {
	Documents []*medrelv1.Document
	// Dictionary has the names that come with the corpus, as mentions with no offsets.
	Dictionary []*medrelv1.Mention
	// Report is what the person who trains on it should know, in whole lines.
	Report string
}

// Read reads annotated files in any input format, or a folder with the TCM corpus.
func Read(path string, t *medrelv1.Task) (Source, error) {
	if !tcm.IsFolder(path) {
		documents, err := formats.ReadFile(path, formats.ReadOptions{})
		return Source{Documents: documents}, err
	}
	c, err := tcm.Read(path, t)
	if err != nil {
		return Source{}, err
	}
	return Source{c.Documents, c.Dictionary, c.Coverage.String()}, nil
}
