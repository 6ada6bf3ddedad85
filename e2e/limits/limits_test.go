//go:build servers && linux && !race

// Package limits_test gives the readers input that is past a limit, or made to cost
// much, each in a process that the kernel stops at a cap on memory and CPU time.
package limits_test

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/limits"
)

const (
	mebibyte = 1 << 20
	// memoryCap is the address space that a process may add to what it starts with.
	memoryCap  = 1024 * mebibyte
	secondsCap = 20
	// full is nearly all that one document may take up, and endless far more than the caps let a process read.
	full, endless = 60 * mebibyte, 1 << 40
	inChild       = "MEDREL_TEST_UNDER_CAPS"
)

// run is a text, again and again, in at most some bytes.
type run struct {
	text  string
	bytes int
}

func once(text string) run { return times(text, 1) }

func times(text string, count int) run { return run{text, count * len(text)} }

type cycle struct{ block, rest string }

func (c *cycle) Read(p []byte) (int, error) {
	c.rest = cmp.Or(c.rest, c.block)
	n := copy(p, c.rest)
	c.rest = c.rest[n:]
	return n, nil
}

func joined(runs []run) io.Reader {
	var readers []io.Reader
	for _, r := range runs {
		readers = append(readers, io.LimitReader(&cycle{block: strings.Repeat(r.text, 1+4096/len(r.text))}, int64(r.bytes-r.bytes%len(r.text))))
	}
	return io.MultiReader(readers...)
}

func whole(t *testing.T, runs ...run) []byte {
	t.Helper()
	var content bytes.Buffer
	_, err := content.ReadFrom(joined(runs))
	require.NoError(t, err)
	return content.Bytes()
}

// packed is a gzip file of a head, and then a text over some mebibytes.
func packed(t *testing.T, head, text string, mebibytes int) []byte {
	t.Helper()
	member := func(content []byte) []byte {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, err := w.Write(content)
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return out.Bytes()
	}
	return append(member([]byte(head)), bytes.Repeat(member(whole(t, run{text, mebibyte})), mebibytes)...)
}

func firstError(documents iter.Seq2[*medrelv1.Document, error]) error {
	for _, err := range documents {
		if err != nil {
			return err
		}
	}
	return nil
}

type attempt func(*testing.T) error

func reading(format string, runs ...run) attempt {
	return func(*testing.T) error {
		return firstError(formats.Read(joined(runs), "file", formats.ReadOptions{From: format}))
	}
}

func brat(text run, annotations ...run) attempt {
	return func(t *testing.T) error {
		return firstError(formats.ReadUpload(&medrelv1.InputFile{Content: whole(t, text), Annotations: whole(t, annotations...)}))
	}
}

// rereading writes a document with the most mentions, and as many links, which must be within the other limits.
func rereading(format string) attempt {
	return func(t *testing.T) error {
		doc := &medrelv1.Document{Text: strings.Repeat("renal failure, mild ", limits.Mentions)}
		for i := range int32(limits.Mentions) {
			id := fmt.Sprint("T", i+1)
			doc.Mentions = append(doc.Mentions, &medrelv1.Mention{
				Id: id, Start: 20 * i, End: 20*i + 13, Type: "Disease", ConceptIds: []string{"D051437"},
				Assertion: medrelv1.Assertion_ASSERTION_NEGATED, Probability: new(float32(0.5)),
			})
			doc.Links = append(doc.Links, &medrelv1.Link{Type: "BEFORE", FromId: id, ToId: "T1", Probability: new(float32(0.5))})
		}
		var out bytes.Buffer
		w, err := formats.NewWriter(&out, format)
		require.NoError(t, err)
		require.NoError(t, errors.Join(w.Write(doc, nil), w.Close()))
		file := &medrelv1.InputFile{Content: out.Bytes()}
		if format == "brat" {
			file.Content, file.Annotations = []byte(doc.GetText()), out.Bytes()
		}
		return firstError(formats.ReadUpload(file))
	}
}

// numbered is a line for each number from 1.
func numbered(format string, count int) run {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, format, i+1)
	}
	return once(lines.String())
}

func importing(head, text string, mebibytes int) attempt {
	return func(t *testing.T) error {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(path, packed(t, head, text, mebibytes), 0o600))
		in, err := knowledge.Read(t.Context(), []knowledge.File{{Name: "file", Path: path}})
		if err == nil {
			_, err = in.Build(nil)
		}
		return err
	}
}

func tarHeader(t *testing.T, header *tar.Header) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, tar.NewWriter(&out).WriteHeader(header))
	return out.String()
}

// sparseFile is an entry of a tar file that is all one hole. Go writes no such records, so they are put in afterwards.
func sparseFile(t *testing.T, name string, size int) string {
	t.Helper()
	records := map[string]string{"GNU.sparsE.size": fmt.Sprint(size), "GNU.sparsE.numblocks": "1", "GNU.sparsE.map": fmt.Sprint(size, ",0")}
	return strings.ReplaceAll(tarHeader(t, &tar.Header{Name: name, PAXRecords: records}), "sparsE", "sparse")
}

type trial struct {
	name string
	// refusal is part of the error's message, or empty for input within the limits.
	refusal string
	attempt attempt
}

func trials() []trial {
	const (
		characters, mentions, record, items = "1000000 characters", "50000 mentions", "64 MiB", "2000000"

		bioc, i2b2, xmi = "<collection><document>", "<ClinicalNarrativeTemporalAnnotation><TEXT>", `<XMI><Sofa sofaString="a"/>`
		endBioC         = "</document></collection>"
		endI2B2         = "</ClinicalNarrativeTemporalAnnotation>"
		msh             = "MSH|^~\\&|APP|SITE|||||ORU^R01|1\r"
		annotation      = `<annotation><infon key="type">X</infon><location offset="0" length="1"/></annotation>`
	)
	spaces := times(" ", limits.Characters-1)
	return []trial{
		{"characters in text", characters, reading("text", run{"a", endless})},
		{"characters in html", characters, reading("html", run{"<p>one two", 8 * mebibyte})},
		{"characters in pubtator", characters, reading("pubtator", once("1|t|"), run{"a", endless})},
		{"characters in csv", characters, reading("csv", once("text\n"), run{"a", endless})},
		{"characters in jsonl", characters, reading("jsonl", once(`{"text":"é`), run{"a", full}, once(`"}`))},
		{"characters in pubmed", characters, reading("pubmed", once("<MedlineCitation><ArticleTitle>"), run{"a\n", full}, once("</ArticleTitle></MedlineCitation>"))},
		{"characters in hl7", characters, reading("hl7", once(msh+"OBX|1|TX|||"), run{"a", 8 * mebibyte})},
		{"characters of an id", "512 characters", reading("csv", once("text,id\na,"), times("a", 513))},

		{"mentions in pubtator", mentions, reading("pubtator", once("1|t|a\n"), run{"1\t0\t1\ta\tX\n", endless})},
		{"mentions in jsonl", mentions, reading("jsonl", once(`{"text":"a","mentions":[`), times(`{"end":1},`, limits.Mentions), once(`{"end":1}]}`))},
		{"mentions in bioc", mentions, reading("bioc", once(bioc), times(annotation, limits.Mentions+1), once(endBioC))},
		{"mentions in i2b2", mentions, reading("i2b2", once(i2b2+"a</TEXT>"), times(`<EVENT start="0" end="1"/>`, limits.Mentions+1), once(endI2B2))},
		{"mentions in xmi", mentions, reading("xmi", once(xmi), run{`<EVENT begin="0" end="1"/>`, endless})},
		{"mentions in brat", mentions, brat(once("a"), numbered("T%d\tX 0 1\ta\n", limits.Mentions+1))},
		{"mentions in cmeie", mentions, reading("jsonl", once(`{"text":"`), times("痈", limits.Mentions+1),
			once(`","spo_list":[{"predicate":"p","subject":"痈","object":{"@value":"x"},"object_type":{"@value":"x"},"subject_type":"`), run{"x", mebibyte}, once(`"}]}`))},
		{"triples", "1000 triples", reading("jsonl", once(`{"text":"a","spo_list":[`), times("{},", 1000), once("{}]}"))},

		{"bytes in html", record, reading("html", run{"<!-- -->", endless})},
		{"bytes in an html tag", "16 MiB", func(t *testing.T) error {
			return reading("html", once("<p"), numbered(" %x", 8_500_000), once(">a"))(t)
		}},
		{"bytes in json", record, reading("jsonl", once(`{"text":"`), run{"a", endless})},
		{"bytes in a json line", record, reading("jsonl", once(`{"text":"a"}`+"\n"), run{" ", endless})},
		{"bytes in xml", record, reading("bioc", once(bioc), run{"a", endless})},
		{"bytes in xmi", record, reading("xmi", once(xmi), run{`<EVENT id="` + strings.Repeat("a", mebibyte) + `"/>`, endless})},
		{"bytes in a csv row", record, reading("csv", once("text,id\n"), run{`"` + strings.Repeat("a", mebibyte) + "\n\",", 2 * full})},
		{"bytes quoted in pubtator", record, reading("pubtator", once("1|t|a"), spaces, once("\n"), times("1\t0\t1000000\ta\tX\n", limits.Mentions))},
		{"bytes quoted in jsonl", record, reading("jsonl", once(`{"text":"a`), spaces, once(`","mentions":[`), times(`{"end":1000000,"text":"a"},`, limits.Mentions-1), once(`{"end":1}]}`))},

		{"items in xml", items, reading("bioc", once(bioc), run{"x<a/>", full}, once(endBioC))},
		{"items in a tag", items, reading("bioc", once(bioc+"<a"), run{` b=""`, full}, once("/>"+endBioC))},
		{"items in an infon", items, reading("bioc", once(bioc+`<passage><text>a</text></passage><annotation><infon key="type">X</infon><location offset="0" length="1"/><infon key="identifier">`),
			run{"a|", full}, once("</infon></annotation>"+endBioC))},
		{"items in json", items, reading("jsonl", once(`{"passages":[`), run{"{},", full}, once("{}]}"))},
		{"items in a json member", items, func(t *testing.T) error {
			return reading("jsonl", once(`{"a":{`), numbered(`"%x":0,`, 5_500_000), once(`"":0}}`))(t)
		}},
		{"items in csv", items, reading("csv", once("text,id\n"), run{",", full})},
		{"items in pubtator", items, reading("pubtator", once("1|t|a\n"), run{"1\tR\ta\tb\tc\n", endless})},
		{"items in i2b2", items, reading("i2b2", once(i2b2+"a</TEXT>"), run{"<TLINK/>", full}, once(endI2B2))},
		{"items in xmi", items, reading("xmi", once(xmi+`<EVENTTLINKLink id="7"/><EVENT begin="0" end="1" TLINK="`), run{"7 ", full}, once(`"/></XMI>`))},
		{"items in brat", items, brat(once("a"), once("*\tOVERLAP"), run{" a", 30 * mebibyte})},
		{"items in hl7", items, reading("hl7", once(msh), run{"OBR|\r", full})},
		{"bytes in an hl7 header", "4 KiB", reading("hl7", once(`MSH|^~\&|APP|`), run{"a", mebibyte}, once("|||||ORU^R01\r"), times("PID|||1\rOBR|\r", 100_000))},

		{"depth of xml", "nested too deeply", reading("bioc", run{"<a>", endless})},
		{"depth of json", "nested too deeply", reading("jsonl", run{"[", endless})},
		{"depth of a json member", "nested too deeply", reading("jsonl", run{`{"a":`, endless})},
		{"depth of mesh", "nested too deeply", importing("<DescriptorRecordSet>", strings.Repeat("<a>", 1000)+"<DescriptorRecord><DescriptorUI>D000001</DescriptorUI></DescriptorRecord>", 1024)},

		{"unpacked upload", "unpacks to more", func(t *testing.T) error {
			return firstError(formats.ReadUpload(&medrelv1.InputFile{Format: "pubtator", Content: packed(t, "1|t|a\n", strings.Repeat(" ", 1023)+"\n", 16<<10)}))
		}},
		{"unpacked holes", "unpacks to more", func(t *testing.T) error {
			return firstError(formats.ReadUpload(&medrelv1.InputFile{Content: []byte(sparseFile(t, "a.txt", full) + sparseFile(t, "b.txt", full))}))
		}},
		{"unpacked archive", "256 MiB", func(t *testing.T) error {
			var runs []run
			for i := range 100 {
				runs = append(runs, once(tarHeader(t, &tar.Header{Name: fmt.Sprint(i, ".txt"), Size: 4 * mebibyte})), run{"a", 4 * mebibyte})
			}
			return reading("", runs...)(t)
		}},
		{"unpacked knowledge row", "16 MiB", importing("ChemicalID,DiseaseID\n\"", "x", 16<<10)},

		{"an archive counts once", "", func(t *testing.T) error {
			head := tarHeader(t, &tar.Header{Name: "a.pubtator", Size: 1024 + 40*mebibyte}) + fmt.Sprintf("%-1023s\n", "1|t|a")
			return firstError(formats.ReadUpload(&medrelv1.InputFile{Content: packed(t, head, strings.Repeat(" ", 1023)+"\n", 40)}))
		}},
		{"the most mentions in bioc", "", rereading("bioc")},
		{"the most mentions in jsonl", "", rereading("jsonl")},
		{"the most mentions in pubtator", "", rereading("pubtator")},
		{"the most mentions in i2b2", "", rereading("i2b2")},
		{"the most mentions in brat", "", rereading("brat")},
		{"items in many documents", "", reading("jsonl", once("[\n"), times(`{"text":"`+strings.Repeat(",", 1000)+`"},`, 5000), once(`{"text":"a"}]`))},
		{"blank lines before json", "", reading("jsonl", run{"\n", 4 * mebibyte}, once(`{"text":"a"}`))},
		{"blank columns in a header", "", reading("csv", once("text"), times(",", 500_000), once("\n"), times("a\n", 100_000))},
		{"a long type of passage", "", reading("bioc", once(bioc+`<passage><text>a</text><infon key="type">`), run{"A", mebibyte}, once("</infon></passage>"),
			times("<passage><text>a</text></passage>", 50_000), once(endBioC))},
		{"a link of many attributes", "", reading("xmi", once(xmi+`<EVENTTLINKLink id="7"`), times(` b=""`, 200_000), once(`/><EVENT begin="0" end="1" TLINK="`), times("7 ", 200_000), once(`"/></XMI>`))},
		{"a long tree number", "", importing("MeSH_ID,MeSH_Tree_Number\n"+numbered("D00000%[1]d,C0%[1]d\n", 9).text+"D000010,C", ".1", 4)},
		{"many kinds of evidence", "", importing("ChemicalID,DiseaseID,DirectEvidence,PubMedIDs\nD000001,D000002,"+strings.Repeat("|", 100_000)+",", "1|", 1)},
		{"many names of a drug", "more than 100 names", importing(numbered("CID1\tdrug%d\n", 200_000).text, "\n", 0)},
		{"many words in a name", "", importing("DiseaseID,DiseaseName,ParentIDs\nD000001,"+strings.Map(digitToLetter, numbered("xx%dk ", 200_000).text), "\n", 0)},
	}
}

func digitToLetter(r rune) rune {
	if '0' <= r && r <= '9' {
		return r - '0' + 'p'
	}
	return r
}

// underCaps runs the test again in a process of its own, where it does work, and returns what that printed.
func underCaps(t *testing.T, work func()) (string, error) {
	t.Helper()
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		// Each thread's stack and C heap would count as address space.
		child.Env = append(os.Environ(), inChild+"=1", "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1", "GOTRACEBACK=none")
		output, err := child.CombinedOutput()
		if err == nil {
			require.Contains(t, string(output), "--- PASS: "+t.Name())
			ended := child.ProcessState
			t.Logf("%v of CPU time, %d MiB", ended.UserTime()+ended.SystemTime(), ended.SysUsage().(*syscall.Rusage).Maxrss>>10)
		}
		return string(output), err
	}
	usage, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	var pages uint64
	_, err = fmt.Sscan(string(usage), &pages)
	require.NoError(t, err)
	for resource, most := range map[int]uint64{syscall.RLIMIT_AS: pages*uint64(os.Getpagesize()) + memoryCap, syscall.RLIMIT_CPU: secondsCap} {
		require.NoError(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}))
	}
	work()
	return "", nil
}

func TestNoInputCostsMoreThanTheCaps(t *testing.T) {
	for _, trial := range trials() {
		t.Run(trial.name, func(t *testing.T) {
			output, err := underCaps(t, func() {
				if err := trial.attempt(t); trial.refusal == "" {
					require.NoError(t, err)
				} else {
					require.ErrorContains(t, err, trial.refusal)
					require.ErrorIs(t, err, fault.LimitExceeded)
				}
			})
			require.NoError(t, err, output)
		})
	}
}

func TestTheCapOnMemoryHolds(t *testing.T) {
	output, err := underCaps(t, func() { t.Log(len(bytes.Repeat([]byte{1}, 2*memoryCap))) })
	require.Error(t, err)
	require.Contains(t, output, "out of memory")
}
