package lexicon

import (
	"regexp"
	"slices"
	"strings"

	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/spelling"
)

// longestGuessed is the most bytes of a name that is not just looked up as it is.
const longestGuessed = 120

// query is a name to find the ids of.
type query struct {
	*Lexicon
	entityType string // in lower case
	name       string
}

// sieves are tried in turn, the surest first.
var sieves = []func(query) []string{query.spelt, query.withoutSalt, query.paraphrased, query.composite, query.mistyped, query.broader}

// Lookup returns the sorted ids of a name, or nil. docs/knowledge.md says how they are found.
func (l *Lexicon) Lookup(entityType, name string) []string {
	q := query{l, strings.ToLower(entityType), spelling.Squeeze(name)}
	if len(q.name) > longestGuessed || q.entityType != knowledge.Chemical && q.entityType != knowledge.Disease {
		return q.spelt()
	}
	return q.first(sieves...)
}

func (q query) first(sieves ...func(query) []string) []string {
	for _, sieve := range sieves {
		if ids := sieve(q); ids != nil {
			return ids
		}
	}
	return nil
}

func (q query) about(name string) query { return query{q.Lexicon, q.entityType, name} }

// find prefers what was learned to what was imported.
func (q query) find(keys ...string) []string {
	for _, text := range keys {
		if ids, ok := q.best[key{q.entityType, text}]; ok {
			return strings.Split(ids, "|")
		}
	}
	if id := q.terms.Named(q.entityType, keys...); id != 0 && q.inMeSH[q.entityType] {
		return []string{id.String()}
	}
	return nil
}

func (q query) spelt() []string { return q.find(spelling.Keys(q.name)...) }

var salt = regexp.MustCompile(`(?i) ((di)?hydrochloride|hcl|hydrobromide|(di)?sodium|potassium|mesylate|besylate|maleate|fumarate|tartrate)$`)

func (q query) withoutSalt() []string {
	if base := salt.ReplaceAllString(q.name, ""); q.entityType == knowledge.Chemical && base != q.name {
		return q.about(base).spelt()
	}
	return nil
}

// gist is nil but for a disease.
func (q query) gist() []string {
	if q.entityType != knowledge.Disease {
		return nil
	}
	return spelling.Gist(q.name)
}

func (q query) paraphrased() []string {
	if gist := q.gist(); gist != nil {
		return q.find(spelling.GistKey(gist))
	}
	return nil
}

var conjunction = regexp.MustCompile(`(?i),? (and/or|and|or) |, `)

// composite reads a list whose last item has words that the others share, as
// "renal and hepatic failure", or whose first has, as "cleft lip and palate".
func (q query) composite() (ids []string) {
	parts := conjunction.Split(q.name, -1)
	if len(parts) == 1 {
		return nil
	}
	first, last := strings.Fields(parts[0]), strings.Fields(parts[len(parts)-1])
	for i, part := range parts {
		var readings []string
		for shared := 1; i < len(parts)-1 && shared < len(last); shared++ {
			readings = append(readings, part+" "+strings.Join(last[shared:], " "))
		}
		for shared := len(first) - 1; i > 0 && shared > 0; shared-- {
			readings = append(readings, strings.Join(first[:shared], " ")+" "+part)
		}
		for _, reading := range append(readings, part) {
			if found := q.about(reading).first(query.spelt, query.paraphrased, query.broader); found != nil {
				ids = append(ids, found...)
				break
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// mistyped gives nothing where two corrections disagree.
func (q query) mistyped() (ids []string) {
	for correction := range spelling.Corrections(q.name) {
		switch found := q.find(correction); {
		case ids == nil:
			ids = found
		case found != nil && !slices.Equal(found, ids):
			return nil
		}
	}
	return ids
}

func (q query) broader() []string {
	var keys []string
	for _, gist := range spelling.Broader(q.gist()) {
		keys = append(keys, spelling.GistKey(gist))
	}
	return q.find(keys...)
}
