package formats

import (
	"regexp"
	"strconv"
	"strings"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/mesh"
)

// The names under which formats with free attributes keep these facts.
const (
	assertionKey   = "assertion"
	probabilityKey = "probability"
	// novelKey is BioRED's mark on a relation, and the fifth column in PubTator.
	novelKey = "novel"
)

// variantID is how PubTator 3 and BioRED name a sequence variant. Its bars do not separate concepts.
var variantID = regexp.MustCompile(`^(tmVar:|[a-z]?\|(SUB|DEL|INS|INDEL|DUP|FS|Allele)\|)`)

func isVariant(id string) bool { return strings.Contains(id, "|") && variantID.MatchString(id) }

// parseConcepts splits "A|B", "A;B" or "A,B". The column after it names the parts
// if it has one name for each id.
func parseConcepts(idColumn, partColumn string) (ids, parts []string) {
	if isVariant(idColumn) {
		return []string{idColumn}, nil
	}
	all := strings.Split(strings.ReplaceAll(strings.ReplaceAll(idColumn, ";", "|"), ",", "|"), "|")
	var names []string
	if len(all) > 1 && len(all) == 1+strings.Count(partColumn, "|") {
		names = strings.Split(partColumn, "|")
	}
	for i, id := range all {
		if id = mesh.Bare(id); id == "" || id == "-" || id == "-1" || id == "None" {
			continue
		}
		ids = append(ids, id)
		if names != nil {
			parts = append(parts, strings.TrimSpace(names[i]))
		}
	}
	return ids, parts
}

// relatedID reads one end of a relation, which PubTator 3 writes as "Chemical|MESH:D000638".
func relatedID(end string) string {
	if kind, id, typed := strings.Cut(end, "|"); typed && !isVariant(end) && !strings.ContainsAny(kind, ":0123456789") {
		end = id
	}
	return mesh.Bare(end)
}

// parseProbability returns nil for anything but a number from 0 to 1.
func parseProbability(written string) *float32 {
	if written == "" {
		return nil
	}
	if p, err := strconv.ParseFloat(written, 32); err == nil && p >= 0 && p <= 1 {
		return new(float32(p))
	}
	return nil
}

func formatProbability(p float32) string { return strconv.FormatFloat(float64(p), 'f', 4, 32) }

func assertionName(a medrelv1.Assertion) string { return strings.TrimPrefix(a.String(), "ASSERTION_") }

// assertionNamed returns 0 for a name that is not assertionName's.
func assertionNamed(name string) medrelv1.Assertion {
	return medrelv1.Assertion(medrelv1.Assertion_value["ASSERTION_"+name])
}
