package pairing_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/pairing"
)

func cdr() *medrelv1.Task {
	return &medrelv1.Task{
		Name: "cdr", EntityTypes: []string{"Chemical", "Disease"}, MaxDistance: 1024,
		Relations: []*medrelv1.RelationType{{Label: "CID", HeadType: "Chemical", TailType: "Disease"}},
	}
}

var markup = regexp.MustCompile(`\{(\w+)(?:=(\S+))? ([^}]*)\}`)

// marked reads a text whose mentions stand as {C name} or {D=id name}.
func marked(source string) *medrelv1.GenerateRequest {
	types := strings.NewReplacer("C", "Chemical", "D", "Disease")
	doc, read := &medrelv1.Document{}, 0
	for _, at := range markup.FindAllStringSubmatchIndex(source, -1) {
		doc.Text += source[read:at[0]]
		m := &medrelv1.Mention{Start: int32(utf8.RuneCountInString(doc.GetText())), Type: types.Replace(source[at[2]:at[3]])}
		doc.Text += source[at[6]:at[7]]
		m.End = int32(utf8.RuneCountInString(doc.GetText()))
		if at[4] >= 0 {
			m.ConceptIds = []string{source[at[4]:at[5]]}
		}
		doc.Mentions, read = append(doc.Mentions, m), at[1]
	}
	doc.Text += source[read:]
	return request(doc)
}

// request makes a piece of each word, and ends a sentence at each word that ends in a full stop.
func request(doc *medrelv1.Document) *medrelv1.GenerateRequest {
	req := &medrelv1.GenerateRequest{Document: doc}
	start, open := int32(0), false
	for word := range strings.SplitSeq(doc.GetText(), " ") {
		end := start + int32(utf8.RuneCountInString(word))
		if word != "" {
			if !open {
				req.Sentences = append(req.Sentences, &medrelv1.Span{Start: start})
			}
			req.PieceStarts = append(req.PieceStarts, start)
			req.Sentences[len(req.GetSentences())-1].End, open = end, !strings.HasSuffix(word, ".")
		}
		start = end + 1
	}
	return req
}

func generate(t *testing.T, req *medrelv1.GenerateRequest) *medrelv1.GenerateResponse {
	t.Helper()
	response, err := pairing.Generate(cdr(), nil, req)
	require.NoError(t, err)
	return response
}
