package formats_test

import (
	"archive/tar"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
)

const i2b2File = `<?xml version="1.0" encoding="UTF-8" ?>
<ClinicalNarrativeTemporalAnnotation>
<TEXT><![CDATA[
Diet &
2" <cut> &apos;s
]]></TEXT>
<TAGS>
<EVENT id="E0" start="1" end="7" text="Diet &" type="TREATMENT" />
<EVENT id="E1" start="8" end="16" text="2" <cut>" type="" />
<EVENT id="E1" start="17" end="24" text="&apos;s" />
<TLINK id="SECTIME0" fromID="E0" fromText="Diet &" toID="Admission" toText="" type="before" />
</TAGS>
</ClinicalNarrativeTemporalAnnotation>
`

func TestI2B2AsHospitalsHaveIt(t *testing.T) {
	want := &medrelv1.Document{
		Id: "in", Text: "\nDiet &\n2\" <cut> &apos;s\n",
		Mentions: []*medrelv1.Mention{
			{Id: "E0", Start: 1, End: 7, Text: "Diet &", Type: "EVENT", Attributes: map[string]string{"type": "TREATMENT"}},
			{Id: "E1", Start: 8, End: 16, Text: `2" <cut>`, Type: "EVENT"},
			{Id: "E1", Start: 17, End: 24, Text: "&apos;s", Type: "EVENT"},
		},
		Links: []*medrelv1.Link{{Id: "SECTIME0", Type: "before", FromId: "E0", ToId: "Admission"}},
	}
	requireSame(t, want, readOne(t, i2b2File))
	requireSame(t, want, readOne(t, strings.ReplaceAll(i2b2File, "\n", "\r\n")))
	for end := 90; end < len(i2b2File)-1; end++ {
		docs, errs := read(i2b2File[:end], formats.ReadOptions{})
		require.Empty(t, docs, "cut at %d", end)
		require.Len(t, errs, 1)
	}
}

func TestXMICountsAsJavaDoes(t *testing.T) {
	doc := readOne(t, `<xmi:XMI xmlns:xmi="x"><custom:EVENT xmi:id="5" begin="4" end="8" TLINK="7" polarity="POS"/><custom:TIMEX3 xmi:id="6" begin="9" end="12"/>
		<custom:EVENTTLINKLink xmi:id="7" role="OVERLAP" target="6"/><cas:Sofa sofaString="🩺&#13;&#10;rash now"/></xmi:XMI>`)
	requireSame(t, &medrelv1.Document{
		Id: "in", Text: "🩺\r\nrash now",
		Mentions: []*medrelv1.Mention{
			{Id: "E5", Start: 3, End: 7, Text: "rash", Type: "EVENT", Attributes: map[string]string{"polarity": "POS"}},
			{Id: "T6", Start: 8, End: 11, Text: "now", Type: "TIMEX3"},
		},
		Links: []*medrelv1.Link{{Id: "TL7", Type: "OVERLAP", FromId: "E5", ToId: "T6"}},
	}, doc)
}

func TestAnArchiveReadsLikeItsFolder(t *testing.T) {
	corpus := fstest.MapFS{}
	for name, content := range map[string]string{
		"1.xml": i2b2File, "1.xml.txt": "x", "1.xml.tlink": "x", "annotation.conf": "x", "._a.txt": "\x00",
		"a.txt": "fever\r\nrash\r\n", "a.ann": "*\tOVERLAP E1 T2\nT1\tSign 6 10\trash\nT2\tSign 0 5\tfever\nE1\tSign:T1\nR1\tAFTER Arg1:E1 Arg2:T2\n",
		"b.txt": "unmarked", "b.ann": "",
	} {
		corpus["set/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, corpus))
	var packed strings.Builder
	archive := tar.NewWriter(&packed)
	require.NoError(t, archive.AddFS(corpus))
	require.NoError(t, archive.Close())

	want, err := formats.ReadFile(dir, formats.ReadOptions{})
	require.NoError(t, err)
	require.Equal(t, []string{"1", "a", "b"}, ids(want))
	assert.Equal(t, "fever\nrash\n", want[1].GetText(), "the offsets were counted before the line ends changed")
	assert.Equal(t, "E1", want[1].GetMentions()[0].GetAttributes()["event"])
	requireSame(t, &medrelv1.Link{Id: "R1", Type: "AFTER", FromId: "T1", ToId: "T2"}, want[1].GetLinks()[0])
	requireSame(t, &medrelv1.Link{Type: "OVERLAP", FromId: "T2", ToId: "T1", Set: 1}, want[1].GetLinks()[1])

	globbed, err := filepath.Glob(filepath.Join(dir, "set", "[1ab].*"))
	require.NoError(t, err)
	named, _ := collect(formats.ReadPaths(globbed, nil, formats.ReadOptions{}))
	assert.Equal(t, ids(want), ids(named))

	got, errs := read(gzipped(t, packed.String()), formats.ReadOptions{})
	require.Empty(t, errs)
	require.Len(t, got, len(want))
	for i := range want {
		requireSame(t, want[i], got[i])
	}
}

func TestAnUploadOpensNoPath(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.txt", []byte("rash"), 0o600))
	docs, errs := collect(formats.ReadUpload(&medrelv1.InputFile{Name: "a.ann", Content: []byte("T1\tSign 0 4\trash\n")}))
	assert.Empty(t, docs)
	require.Len(t, errs, 1)
	require.ErrorIs(t, errs[0], fault.InvalidRequest)
}
