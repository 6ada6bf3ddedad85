package formats_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

// outcomes has "id: text" for each document, and the message of each error or skip.
func outcomes(file string, opts formats.ReadOptions) (all []string) {
	for doc, err := range formats.Read(strings.NewReader(file), "in", opts) {
		if err != nil {
			all = append(all, err.Error())
		} else {
			all = append(all, doc.GetId()+": "+doc.GetText())
		}
	}
	return all
}

// assertOutcomes takes a pattern for each outcome, which must match to its end.
func assertOutcomes(t *testing.T, file string, opts formats.ReadOptions, want ...string) {
	t.Helper()
	got := outcomes(file, opts)
	require.Len(t, got, len(want), "%.300q gave %q", file, got)
	for i := range want {
		assert.Regexp(t, "(?s)"+want[i]+"$", got[i])
		assert.NotContains(t, got[i], "secret")
	}
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestHTML(t *testing.T) {
	for page, want := range map[string]string{
		"<P>one\n  two<BR>three</P><!-- x --><p>li<b>thi</b>um &amp; <i>rash</i>":                          "one two\nthree\nlithium & rash",
		"<table><tr><th>Drug<th>Effect<tr><td>lithium</td><td>tremor</td></table>":                         "Drug\tEffect\nlithium\ttremor",
		"<html><title>t</title><script>a<b</script><pre>a  b\r\nc</pre><noscript><p>d</p></noscript>":      "a  b\nc\nd",
		"<html><meta charset=windows-1252><p>caf\xe9":                                                      "café",
		`<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><title/><script/><p>a</p></html>`: "a",
	} {
		assert.Equal(t, want, readOne(t, page).GetText())
	}
}

func TestPubMed(t *testing.T) {
	doc := readOne(t, `<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE PubmedArticleSet PUBLIC "a" "b"><PubmedArticleSet><PubmedArticle><MedlineCitation>
		<PMID>7</PMID><Article><ArticleTitle>Ca<sup>2+</sup> `+"\xe9"+`</ArticleTitle><Abstract><AbstractText Label="AIM">One
		two.</AbstractText><AbstractText>p &lt; 1</AbstractText></Abstract></Article><CommentsCorrections><PMID>8</PMID></CommentsCorrections>
		</MedlineCitation></PubmedArticle></PubmedArticleSet>`)
	requireSame(t, &medrelv1.Document{Id: "7", Text: "Ca2+ é AIM: One two. p < 1", TitleEnd: 6, TextDerived: true}, doc)
}

func TestBioCOfPubTator3(t *testing.T) {
	doc := readOne(t, `{"PubTator3":[{"id":7,"passages":[{"offset":0,"infons":{"type":"title"},"text":"🩺 rash","annotations":[
		{"id":"1","infons":{"type":"Disease","identifier":"MESH:D2","valid":true},"text":"rash","locations":[{"offset":3,"length":4}]}]}],
		"relations":[{"infons":{"type":"cause","score":"0.5","role1":{"identifier":"MESH:D1"},"role2":{"identifier":"MESH:D2"}},"nodes":[{"refid":"0","role":"0,1"}]}]}]}`)
	requireSame(t, &medrelv1.Document{
		Id: "7", Text: "🩺 rash", TextDerived: true,
		Mentions:  []*medrelv1.Mention{{Id: "1", Start: 2, End: 6, Text: "rash", Type: "Disease", ConceptIds: []string{"D2"}, Attributes: map[string]string{"valid": "true"}}},
		Relations: []*medrelv1.ConceptRelation{{Type: "cause", HeadId: "D1", TailId: "D2", Probability: new(float32(0.5))}},
	}, doc)
}

func TestRows(t *testing.T) {
	var plain formats.ReadOptions
	for _, file := range []string{
		"id,text\n1,\"a, \"\"b\"\"\nc\"\n2,2\" cut\n",
		"\ufeffID;Text\r\n\r\n1;\"a, \"\"b\"\"\r\nc\"\r\n;\r\n2;2\" cut",
		"text\tid\t\n\"a, \"\"b\"\"\nc\"\t1\t\n2\" cut\t2\t\n",
	} {
		assertOutcomes(t, file, plain, "^1: a, \"b\"\nc", `^2: 2" cut`)
	}
	for _, header := range []string{"id, text", "id ,text ", "ID, Text, ", `"id", "text"`} {
		assertOutcomes(t, header+"\n1,a\n2,b\n", plain, "^1: a", "^2: b")
	}
	assert.Equal(t, "Call, text, write\n1,a\n", readOne(t, "Call, text, write\n1,a\n").GetText())
	named := formats.ReadOptions{Columns: map[string]string{"text": "note_text", "patient": "MRN"}}
	docs, errs := read("Export of 2 May\n\nNote Text,mrn,date\nrash,7,2030-05-02\n", named)
	require.Empty(t, errs)
	assert.Equal(t, "in#1", docs[0].GetId())
	assert.Regexp(t, "^7 2030-05-02 sha256:", fmt.Sprintln(docs[0].GetSource().GetPatient(), docs[0].GetSource().GetDate(), docs[0].GetSource().GetId()))

	assertOutcomes(t, "id,text\n1,a,secret\n2\n3,caf\xe9\n4,ok\nTotal,\n5,\"secret\n6,b\n", plain,
		"line 2: the row has 3 columns.*", "line 3: the row has 1 col.*", "line 4: has bytes.*", "^4: ok", "Total: skipped: the row has no text", "line 7: a quoted value is not closed.*")
	assertOutcomes(t, "id,body\n1,secret\n", formats.ReadOptions{From: "csv"}, "--text-column")
	assertOutcomes(t, "text,Text\na,b\n", plain, "two columns.*")
	assertOutcomes(t, "Read, text, write.\n", plain, "^in: Read, text, write.\n")
}

func TestRecordsUnderATitleAreNotTakenForProse(t *testing.T) {
	for _, records := range []string{"id,text\n1,a\n", "\"Note_ID\";\"Text\"\r\n1;a\r\n", "{\n \"resourceType\": \"Bundle\"}", `MSH|^~\&|LAB`} {
		file := "Export of 2 May\n\n" + records
		assertOutcomes(t, file, formats.ReadOptions{}, "opens as prose.*--from text.*")
		docs, errs := read(file, formats.ReadOptions{From: "text"})
		require.Empty(t, errs)
		assert.Equal(t, file, docs[0].GetText())
	}
	assertOutcomes(t, "Export of 2 May\nid,text\n1,a\n", formats.ReadOptions{From: "csv"}, "^1: a")
	for _, note := range []string{"Contact by:\nphone,text\n", "Shown her\nID, text sent to her son.\n", "Labs\nMSH 12 pg/mL\n"} {
		assert.Equal(t, note, readOne(t, note).GetText())
	}
}

func TestJSONLines(t *testing.T) {
	assertOutcomes(t, `{"id":1,"text":"a"`+"\n"+`{"id":2,"Text":"b","source":"ward","documents":[]}`+"\r\n\r\n"+`{"text":secret}`+"\n"+
		`{"id":"4","text":"secret","mentions":[{"start":0,"end":9}]}`+"\n"+`{"text":"c","source":{"status":"NOTE_STATUS_CANCELLED"}}`+"\n"+`{"text":["secret"]}`+"\n"+`{"text":"d"}`,
		formats.ReadOptions{}, "line 1: ends before.*", "^2: b", "line 4: is not valid JSON.*", "line 5, document 4: .*past the end.*", "marked cancelled", "not a string", "^in#7: d")
	assertOutcomes(t, "[\n{\"body\": \"a\"},\n{\"body\": \"b\"}\n]", formats.ReadOptions{Columns: map[string]string{"text": "body"}}, "#1: a", "#2: b")
}

func TestFHIR(t *testing.T) {
	doc := readOne(t, `{"id":"2","meta":{"versionId":"3","source":"urn:x:ehr#81"},"subject":{"reference":"Patient/7/_history/1"},"date":"2030-05-02T10:00:00Z",
		"context":{"encounter":[{"identifier":{"system":"urn:x:visit","value":"9"}}]},"relatesTo":[{"code":"replaces","target":{"reference":"https://a.invalid/DocumentReference/1"}}],
		"content":[{"attachment":{"contentType":"application/pdf","data":"JVBERi0="}},{"attachment":{"contentType":"Text/Plain; charset=ISO-8859-1","data":"`+encoded("caf\xe9")+`"}},
		{"attachment":{"contentType":"text/html","data":"`+encoded("<p>café</p>")+`"}}],"resourceType":"DocumentReference"}`)
	assert.Equal(t, "café", doc.GetText())
	assert.Equal(t, []string{"1 of the 3 attachments were not read, being only a URL or not text"}, doc.GetNotices())
	requireSame(t, &medrelv1.Source{
		System: "urn:x:ehr", Id: "DocumentReference/2", Version: "3", Patient: "Patient/7", Encounter: "urn:x:visit|9", Date: "2030-05-02T10:00:00Z", Replaces: []string{"DocumentReference/1"},
	}, doc.GetSource())

	report := func(members string) string {
		return `{"resource":{"resourceType":"DiagnosticReport","id":"r",` + members + `}}`
	}
	assertOutcomes(t, `{"entry":[`+strings.Join([]string{
		report(`"conclusion":"rash","presentedForm":[{"data":"` + encoded("fever") + `"}]`),
		report(`"status":"cancelled","conclusion":"secret"`),
		report(`"conclusion":"secret","presentedForm":[{"contentType":"application/pdf","data":"JVBERi0="}]`),
		report(`"presentedForm":[{"contentType":"text/plain","data":"` + encoded(`{\rtf1 secret}`) + `"}]`),
		report(`"presentedForm":[{"data":"secret!"}]`),
		report(`"presentedForm":"secret"`),
		`{"resource":{"resourceType":"Bundle","entry":[` + report(`"conclusion":"inner"`) + `]}}`,
	}, ",")+`],"resourceType":"Bundle"}`, formats.ReadOptions{},
		"^r: fever\n\nrash", "marked cancelled", "application/pdf.*", "RTF.*", "not base64", "presentedForm.*", "^r: inner")
	assertOutcomes(t, `{"resourceType":"Patient"}`, formats.ReadOptions{}, "skipped: the file holds no documents.*")
	assert.Empty(t, readOne(t, `{"resourceType":"DiagnosticReport","subject":{"reference":"Group/7"},"conclusion":"a"}`).GetSource().GetPatient())
}

func message(kind, charset string, segments ...string) string {
	return `MSH|^~\&|APP|SITE|||203005021015||` + kind + "|m|P|2.5.1||||||" + charset + "\r" + strings.Join(segments, "\r") + "\r"
}

func TestHL7(t *testing.T) {
	const patient, note = "PID|1||1^^^SSA^SS~7^^^SITE&1.2.3&ISO^MR||secret", "TXA|1|DS|TX|203005021015+0100||||20300503||||d2^APP|d1^APP"
	doc := readOne(t, message("MDM^T10", "8859/1", patient, "PV1|1|I|||||||||||||||||v9", note, "OBX|1|FT|||caf\xe9 \\H\\C:\\temp\\X0D0A\\a^b&c\\.sp 2\\d\ne", "ADD|f"))
	assert.Equal(t, "café C:\\temp\r\na^b&c\nd\nef", doc.GetText())
	requireSame(t, &medrelv1.Source{
		System: "APP^SITE", Id: "d2^APP", Version: "20300503", Patient: "urn:oid:1.2.3|7", Encounter: "SITE|v9", Date: "2030-05-02T10:15:00+01:00", Replaces: []string{"d1^APP"},
	}, doc.GetSource())

	batch := "FHS|^~\\&\rBHS|^~\\&\r" + strings.Join([]string{
		"\v" + message("MDM^T02", "", patient, note, "OBX|1|TX|||a~b") + "\x1c\r",
		strings.NewReplacer("|", "#", "^", "$", "~", "*", `\`, "!").Replace(message("MDM^T02", "", note, `OBX|1|TX|||a\F\b~c`)),
		message("MDM^T11", "", patient, note),
		message("MDM^T01", "", patient, note),
		message("ADT^A01", "", patient),
		message("MDM^T02", "", note, "OBX|1|TX|||secret", "OBX|2|ED|||^AP^PDF^Base64^JVBERi0="),
		message("MDM^T02", "", note, "OBX|1|TX|||TSH | secret||||||F"),
		message("MDM^T02", "", note, "OBX|1|TX|||secret\xe9"),
		message("MDM^T02", "", patient),
		message("MDM^T02", "", note, "OBX|1|TX|||a||||||F", "a stray secret"),
		message("ORU^R01", "", "OBR|1||f1|A", "OBX|1|TX|||a", "OBX|2|TX|||secret||||||W", "OBX|3|NM|||3", "NTE|1||b", "OBR|2||f2|B", "OBX|1|TX|||secret||||||D"),
	}, "") + "BTS|10\rFTS|1\r"
	assertOutcomes(t, batch, formats.ReadOptions{}, "^d2: a\nb", "^d2: a#b\nc", "marked cancelled", "skipped: it has no text.*", "skipped: only MDM.*",
		"application/pdf.*", "OBX-6.*", "do not fit.*", "no TXA.*", "not a segment", "^f1: a\nb", "f2: skipped: the note is marked entered-in-error")

	docs, errs := read(message("ORU^R01", "", "PID|1||1", "OBR|1||f|A", "OBX|1|TX|||a", "PID|2||2", "OBR|1||f|B", "OBX|1|TX|||b"), formats.ReadOptions{})
	require.Empty(t, errs)
	assert.Equal(t, []string{"SITE|1", "f/A", "SITE|2", "f/B"},
		[]string{docs[0].GetSource().GetPatient(), docs[0].GetSource().GetId(), docs[1].GetSource().GetPatient(), docs[1].GetSource().GetId()})
}
