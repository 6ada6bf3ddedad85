package formats

import (
	"strings"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

type lineKind int

const (
	blankLine lineKind = iota
	titleLine
	abstractLine
	mentionLine
	relationLine
	badLine
)

// longestID is the contract's limit on a document's id.
const longestID = 512

// pubTatorLine is one line, understood without the lines around it.
type pubTatorLine struct {
	kind     lineKind
	id       string // empty for a bad line, whose first column may be anything
	text     string
	mention  *medrelv1.Mention
	relation *medrelv1.ConceptRelation
	problem  string
}

func parsePubTatorLine(line string) pubTatorLine {
	// Joined files leave byte-order marks inside, spreadsheets pad rows with
	// tabs, and DOS ends a file with ^Z.
	line = strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\t\x1a")
	if strings.TrimSpace(line) == "" {
		return pubTatorLine{kind: blankLine}
	}
	if cut := strings.IndexAny(line, "|\t"); cut >= 0 {
		id, rest := strings.TrimSpace(line[:cut]), line[cut:]
		switch marker := strings.ToLower(rest[:min(3, len(rest))]); {
		case id == "" || utf8.RuneCountInString(id) > longestID:
		case marker == "|t|":
			return pubTatorLine{kind: titleLine, id: id, text: rest[3:]}
		case marker == "|a|":
			return pubTatorLine{kind: abstractLine, id: id, text: rest[3:]}
		case rest[0] == '\t':
			return parseAnnotation(id, strings.SplitN(rest[1:], "\t", 7))
		}
	}
	return badPubTatorLine("not a PubTator line; expected ID|t|title, ID|a|abstract, or a mention or relation with tabs between its columns")
}

func badPubTatorLine(problem string) pubTatorLine {
	return pubTatorLine{kind: badLine, problem: problem}
}

// parseAnnotation reads the columns after the id.
func parseAnnotation(id string, columns []string) pubTatorLine {
	column := func(i int) string {
		if i >= len(columns) {
			return ""
		}
		return strings.TrimSpace(columns[i])
	}
	if first := column(0); first != "" && !strings.ContainsAny(first[:1], "0123456789-+") {
		if column(1) == "" || column(2) == "" {
			return badPubTatorLine("a relation needs four columns: ID, type, first concept and second concept")
		}
		relation := &medrelv1.ConceptRelation{Type: first, HeadId: relatedID(column(1)), TailId: relatedID(column(2))}
		for i := 3; i < len(columns); i++ {
			if p := parseProbability(column(i)); p != nil {
				relation.Probability = p
			} else {
				setAttribute(&relation.Attributes, novelKey, column(i))
			}
		}
		return pubTatorLine{kind: relationLine, id: id, relation: relation}
	}
	start, end, ok := parseOffsets(column(0), column(1))
	if !ok {
		return badPubTatorLine(badOffsets)
	}
	if column(3) == "" {
		return badPubTatorLine("a mention needs five columns: ID, start, end, text and type")
	}
	mention := &medrelv1.Mention{Start: start, End: end, Text: columns[2], Type: column(3)}
	mention.ConceptIds, mention.Parts = parseConcepts(column(4), column(5))
	if len(columns) > 5 {
		mention.Probability = parseProbability(column(len(columns) - 1))
	}
	return pubTatorLine{kind: mentionLine, id: id, mention: mention}
}
