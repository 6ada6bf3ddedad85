package main

import (
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// sentence has a mention every 70 characters or so, as BC5CDR does.
const sentence = "Lithium, of which she had taken 50 µg daily for some years, was found to be the cause of a tremor & was stopped by the ward team at 2 pm. "

// A size is a number of documents of 12 sentences each, which is an abstract or a short note.
type size int

const (
	small size = 1
	large size = 500
)

// documents returns what a file of this size holds. Where a format has one document a file, that one is as long as all of them.
func (s size) documents(format string) (doc *medrelv1.Document, count int) {
	sentences, count := 12, int(s)
	if slices.Contains([]string{"text", "html", "brat", "i2b2", "xmi"}, format) {
		sentences, count = sentences*count, 1
	}
	doc = &medrelv1.Document{Id: "1", Text: strings.Repeat(sentence, sentences), Source: &medrelv1.Source{Patient: "Patient/1"}}
	for i := range sentences {
		for _, m := range []struct{ text, kind, concept string }{{"Lithium", "Chemical", "D008094"}, {"tremor", "Disease", "D014202"}} {
			before, _, _ := strings.Cut(sentence, m.text)
			start := int32(i*utf8.RuneCountInString(sentence) + utf8.RuneCountInString(before))
			doc.Mentions = append(doc.Mentions, &medrelv1.Mention{
				Id: fmt.Sprint("T", len(doc.GetMentions())+1), Start: start, End: start + int32(len(m.text)), Text: m.text, Type: m.kind, ConceptIds: []string{m.concept},
			})
		}
		if i%4 == 0 {
			doc.Links = append(doc.Links, &medrelv1.Link{Type: "CID", FromId: fmt.Sprint("T", 2*i+1), ToId: fmt.Sprint("T", 2*i+2)})
		}
	}
	return doc, count
}

// resultOf has a relation, with its sentence, for each of a document's links.
func resultOf(doc *medrelv1.Document) *medrelv1.ExtractResponse {
	result := &medrelv1.ExtractResponse{DocumentId: doc.GetId(), Model: "cdr", ModelVersion: strings.Repeat("4f", 32), Mentions: doc.GetMentions()}
	for i := range int32(len(doc.GetLinks())) {
		for at := 8 * i; at < 8*i+2; at++ {
			m := doc.GetMentions()[at]
			result.Entities = append(result.Entities, &medrelv1.Entity{
				Type: m.GetType(), Name: m.GetText(), ConceptId: fmt.Sprintf("D%06d", at), Mentions: []int32{at, at + 2, at + 4, at + 6},
			})
		}
		start := doc.GetMentions()[8*i].GetStart()
		result.Relations = append(result.Relations, &medrelv1.Relation{
			Type: "CID", Head: 2 * i, Tail: 2*i + 1, Probability: 0.9,
			Evidence: []*medrelv1.Evidence{{Start: start, End: start + int32(utf8.RuneCountInString(sentence)), Text: sentence}},
		})
	}
	return result
}

type input struct {
	name string
	file func(doc *medrelv1.Document, count int) (*medrelv1.InputFile, error)
}

// framed makes an input of a record for each document, with a separator between them.
func framed(opening, separator, closing string, record func(*medrelv1.Document) string) func(*medrelv1.Document, int) (*medrelv1.InputFile, error) {
	return func(doc *medrelv1.Document, count int) (*medrelv1.InputFile, error) {
		return &medrelv1.InputFile{Content: []byte(opening + strings.Join(slices.Repeat([]string{record(doc)}, count), separator) + closing)}, nil
	}
}

var inputs = []input{
	{"text", framed("", "", "", (*medrelv1.Document).GetText)},
	{"html", framed("<html><body><p>", "", "</p></body></html>", func(doc *medrelv1.Document) string {
		return strings.NewReplacer(". ", ".</p>\n<p>", "tremor", "<b>tremor</b>", "&", "&amp;").Replace(doc.GetText())
	})},
	{"pubtator", written("pubtator")},
	{"pubmed", framed("<PubmedArticleSet>", "\n", "</PubmedArticleSet>", pubMed)},
	{"bioc", written("bioc")},
	{"bioc, JSON", framed(`{"source":"a","documents":[`, ",", "]}", biocJSON)},
	{"brat", written("brat")},
	{"i2b2", written("i2b2")},
	{"xmi", framed(`<xmi:XMI xmlns:xmi="http://www.omg.org/XMI">`, "", "</xmi:XMI>", xmi)},
	{"jsonl", written("jsonl")},
	{"csv", framed("id,patient,text\n", "\n", "\n", func(doc *medrelv1.Document) string { return `1,7,"` + doc.GetText() + `"` })},
	{"tsv", framed("id\tpatient\ttext\n", "\n", "\n", func(doc *medrelv1.Document) string { return "1\t7\t" + doc.GetText() })},
	{"fhir, NDJSON", framed("", "\n", "\n", documentReference)},
	{"fhir, Bundle", framed(`{"resourceType":"Bundle","type":"collection","entry":[{"resource":`, `},{"resource":`, "}]}", documentReference)},
	{"hl7", framed("", "", "", func(doc *medrelv1.Document) string {
		return "MSH|^~\\&|APP|SITE|||203005021015||MDM^T02|m|P|2.5.1\rPID|1||7^^^SITE^MR\rPV1|1|I\rTXA|1|DS|TX|203005021015||||||||1\rOBX|1|TX|18842-5||" +
			strings.NewReplacer(". ", ".||||||F\rOBX|1|TX|18842-5||", "&", `\T\`).Replace(doc.GetText()) + "\r"
	})},
}

func pubMed(doc *medrelv1.Document) string {
	authors := strings.Repeat("<Author ValidYN=\"Y\"><LastName>Name</LastName><ForeName>Name</ForeName><Initials>N</Initials></Author>\n", 6)
	headings := strings.Repeat("<MeshHeading><DescriptorName UI=\"D008094\" MajorTopicYN=\"N\">Lithium</DescriptorName></MeshHeading>\n", 12)
	return "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>A case</ArticleTitle><Abstract><AbstractText>" + html.EscapeString(doc.GetText()) +
		"</AbstractText></Abstract><AuthorList>" + authors + "</AuthorList></Article><MeshHeadingList>" + headings + "</MeshHeadingList></MedlineCitation></PubmedArticle>"
}

func biocJSON(doc *medrelv1.Document) string {
	var annotations []string
	for _, m := range doc.GetMentions() {
		annotations = append(annotations, fmt.Sprintf(`{"id":%q,"infons":{"type":%q,"identifier":%q},"text":%q,"locations":[{"offset":%d,"length":%d}]}`,
			m.GetId(), m.GetType(), m.GetConceptIds()[0], m.GetText(), m.GetStart(), m.GetEnd()-m.GetStart()))
	}
	return fmt.Sprintf(`{"id":"1","passages":[{"offset":0,"text":%q,"annotations":[%s]}]}`, doc.GetText(), strings.Join(annotations, ","))
}

func xmi(doc *medrelv1.Document) string {
	var file strings.Builder
	for i, m := range doc.GetMentions() {
		fmt.Fprintf(&file, `<custom:EVENT xmi:id="%d" sofa="1" begin="%d" end="%d" TLINK="9%[1]d" polarity="POS"/>`+"\n"+
			`<custom:EVENTTLINKLink xmi:id="9%[1]d" role="BEFORE" target="0"/>`+"\n", i, m.GetStart(), m.GetEnd())
	}
	return file.String() + `<cas:Sofa xmi:id="1" sofaString="` + html.EscapeString(doc.GetText()) + `"/>`
}

func documentReference(doc *medrelv1.Document) string {
	return `{"resourceType":"DocumentReference","id":"1","status":"current","subject":{"reference":"Patient/1"},"date":"2030-05-02T10:15:00Z",` +
		`"content":[{"attachment":{"contentType":"text/plain","data":"` + base64.StdEncoding.EncodeToString([]byte(doc.GetText())) + `"}}]}`
}
