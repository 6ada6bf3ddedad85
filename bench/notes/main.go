// Command notes scores the results of `medrel extract` on labelled clinical notes.
//
//	medrel extract NOTES --to jsonl | go run ./bench/notes NOTES
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// note names drugs and diseases by their words in the text. A pair is a drug and a disease.
type note struct {
	ID         string      `json:"id"`
	Text       string      `json:"text"`
	Induced    [][2]string `json:"induced"`
	NotInduced [][2]string `json:"notInduced"`
	Negated    []string    `json:"negated"`
}

type share struct{ part, whole int }

func (s *share) add(counts bool) {
	if s.whole++; counts {
		s.part++
	}
}

func (s share) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", s.part, s.whole, 100*float64(s.part)/float64(max(1, s.whole)))
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: medrel extract NOTES --to jsonl | notes NOTES")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	notes, results := json.NewDecoder(file), json.NewDecoder(os.Stdin)
	var found, wrong, negated share
	for {
		var (
			n      note
			line   json.RawMessage
			result medrelv1.ExtractResponse
		)
		if err := notes.Decode(&n); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if results.Decode(&line) != nil || protojson.Unmarshal(line, &result) != nil || result.GetDocumentId() != n.ID {
			return fmt.Errorf("standard input does not go on with the result for %q", n.ID)
		}
		for _, pair := range n.Induced {
			found.add(n.reported(&result, pair))
		}
		for _, pair := range n.NotInduced {
			wrong.add(n.reported(&result, pair))
		}
		for _, disease := range n.Negated {
			own := slices.DeleteFunc(slices.Clone(result.GetMentions()), func(m *medrelv1.Mention) bool { return !n.overlaps(m, disease) })
			negated.add(len(own) == 0 || slices.ContainsFunc(own, func(m *medrelv1.Mention) bool { return m.GetAssertion() == medrelv1.Assertion_ASSERTION_NEGATED }))
		}
	}
	fmt.Printf("induced pairs found\t%v\nother pairs reported\t%v\nnegated diseases marked or left out\t%v\n", found, wrong, negated)
	return nil
}

func (n note) reported(result *medrelv1.ExtractResponse, pair [2]string) bool {
	names := func(entity int32, words string) bool {
		return slices.ContainsFunc(result.GetEntities()[entity].GetMentions(), func(m int32) bool { return n.overlaps(result.GetMentions()[m], words) })
	}
	return slices.ContainsFunc(result.GetRelations(), func(r *medrelv1.Relation) bool { return names(r.GetHead(), pair[0]) && names(r.GetTail(), pair[1]) })
}

// overlaps says whether a mention shares a character with any occurrence of some words.
func (n note) overlaps(m *medrelv1.Mention, words string) bool {
	text, length := []rune(n.Text), utf8.RuneCountInString(words)
	return strings.Contains(string(text[max(0, int(m.GetStart())-length+1):min(len(text), int(m.GetEnd())+length-1)]), words)
}
