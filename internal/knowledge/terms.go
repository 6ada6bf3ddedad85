package knowledge

import (
	"cmp"
	"hash/fnv"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
	"github.com/medrel/medrel/internal/spelling"
)

// termsVersion must rise whenever KeysOf or indexTerms gives other results.
const termsVersion = 2

// The entity types that MeSH has names for, in lower case.
const (
	Chemical = "chemical"
	Disease  = "disease"
)

func typesOf(c *medrelv1.KnowledgeConcept) (types []string) {
	if c.GetChemical() {
		types = append(types, Chemical)
	}
	if c.GetDisease() {
		types = append(types, Disease)
	}
	return types
}

// KeysOf returns what a name of an entity type, in lower case, is indexed by.
func KeysOf(entityType, name string) []string {
	if entityType == Disease {
		if gist := spelling.Gist(name); gist != nil {
			return append(spelling.Keys(name), spelling.GistKey(gist))
		}
	}
	return spelling.Keys(name)
}

// termKey is a hash. Among millions of keys, a name meets another's by chance about once in 10^12 times.
func termKey(entityType, key string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(entityType + "\x00" + key))
	return hash.Sum64()
}

// indexTerms gives a key that several concepts have to a descriptor before a
// supplementary concept, then to one whose own name it is, then to the least id.
func indexTerms(concepts []*medrelv1.KnowledgeConcept) *medrelv1.KnowledgeTerms {
	type term struct {
		key      uint64
		rank, id uint32
	}
	var terms []term
	for _, c := range concepts {
		for i, name := range append([]string{c.GetName()}, c.GetSynonyms()...) {
			if name == "" {
				continue
			}
			rank := uint32(min(i, 1))
			if !mesh.ID(c.GetId()).IsDescriptor() {
				rank += 2
			}
			for _, entityType := range typesOf(c) {
				for _, key := range KeysOf(entityType, name) {
					terms = append(terms, term{termKey(entityType, key), rank, c.GetId()})
				}
			}
		}
	}
	slices.SortFunc(terms, func(a, b term) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.rank, b.rank), cmp.Compare(a.id, b.id))
	})
	index := &medrelv1.KnowledgeTerms{Version: termsVersion}
	for _, t := range slices.CompactFunc(terms, func(a, b term) bool { return a.key == b.key }) {
		index.Keys, index.Concepts = append(index.Keys, t.key), append(index.Concepts, t.id)
	}
	return index
}

// named returns the concept that has the first of some keys, or 0.
func named(terms *medrelv1.KnowledgeTerms, entityType string, keys ...string) mesh.ID {
	for _, key := range keys {
		if i, found := slices.BinarySearch(terms.GetKeys(), termKey(entityType, key)); found {
			return mesh.ID(terms.GetConcepts()[i])
		}
	}
	return 0
}

// Named returns the chemical or the disease that has the first of some of KeysOf, or 0. A nil snapshot has none.
func (s *Snapshot) Named(entityType string, keys ...string) mesh.ID {
	if s == nil {
		return 0
	}
	return named(s.stored.GetTerms(), entityType, keys...)
}
