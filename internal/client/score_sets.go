package client

import (
	"fmt"
	"hash/maphash"
	"os"
	"slices"
	"strings"
	"unicode"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

// Set is the Annotations of a file or folder, read for scoring.
type Set struct {
	Path      string
	Documents []*medrelv1.Document
	texts     map[string]uint64 // by id, a hash of each text that there was
}

var textSeed = maphash.MakeSeed()

// ReadSets reads each path whole, and fails on the first document that is bad.
func ReadSets(paths []string, options formats.ReadOptions) ([]*Set, error) {
	options.TextOptional = true
	sets := make([]*Set, len(paths))
	for i, path := range paths {
		sets[i] = &Set{Path: path, texts: map[string]uint64{}}
		for doc, err := range formats.ReadPaths([]string{path}, os.Stdin, options) {
			if err != nil {
				return nil, err
			}
			sets[i].Documents = append(sets[i].Documents, Annotations(doc))
			if text := strings.TrimRightFunc(doc.GetText(), unicode.IsSpace); text != "" {
				sets[i].texts[doc.GetId()] = maphash.String(textSeed, text)
			}
		}
	}
	return sets, nil
}

// HasLinks reports whether any document has a link that passes the test.
func (s *Set) HasLinks(test func(*medrelv1.Link) bool) bool {
	return slices.ContainsFunc(s.Documents, func(doc *medrelv1.Document) bool { return slices.ContainsFunc(doc.GetLinks(), test) })
}

// AdoptID gives a lone document the id of a lone gold one, since two single files
// are meant to be compared whatever their names.
func (s *Set) AdoptID(gold *Set) {
	if len(s.Documents) != 1 || len(gold.Documents) != 1 {
		return
	}
	doc, id := s.Documents[0], gold.Documents[0].GetId()
	if text, ok := s.texts[doc.GetId()]; ok {
		s.texts[id] = text
	}
	doc.Id = id
}

// CheckShared refuses predictions that are all for other documents than gold's.
func (s *Set) CheckShared(gold *Set) error {
	ids := map[string]bool{}
	for _, doc := range gold.Documents {
		ids[doc.GetId()] = true
	}
	if len(s.Documents) > 0 && !slices.ContainsFunc(s.Documents, func(doc *medrelv1.Document) bool { return ids[doc.GetId()] }) {
		return fmt.Errorf("%s has none of the document ids or file names of %s", s.Path, gold.Path)
	}
	return nil
}

// CheckTexts refuses a document whose text is not gold's, as its offsets would
// point at other words. A document that came without text passes.
func (s *Set) CheckTexts(gold *Set) error {
	for _, doc := range s.Documents {
		own, hasOwn := s.texts[doc.GetId()]
		if right, ok := gold.texts[doc.GetId()]; ok && hasOwn && own != right {
			return fmt.Errorf("document %q has one text in %s and another in %s, so their spans cannot be compared", doc.GetId(), gold.Path, s.Path)
		}
	}
	return nil
}
