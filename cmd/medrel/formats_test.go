package main

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/trainer/trainertest"
)

func hl7Note(event string) string {
	return "MSH|^~\\&|APP|SITE|||20300502||MDM^" + event + "|m|P|2.5.1\rPID|1||7^^^SITE^MR\rTXA|1|DS|TX|||||||||d1\rOBX|1|TX|||🩺~" + note + "\r"
}

func TestANoteGivesFindingsAndItsCancellationRetractsThem(t *testing.T) {
	u := trainedUser(t)
	stdout, stderr, status := u.run(hl7Note("T02")+hl7Note("T11"), "extract", "--to", "fhir")
	require.Zero(t, status, stderr)
	bundles := strings.Split(strings.TrimSpace(stdout), "\n")
	require.Len(t, bundles, 2)
	assert.Contains(t, bundles[0], `"text":"renal failure"`)
	assert.Contains(t, bundles[1], "DELETE")
	assert.NotContains(t, bundles[1], "PUT")
	assert.Equal(t, "medrel: stdin, document d1: skipped: the note is marked cancelled\n", stderr)

	assert.Empty(t, u.extract(hl7Note("T11")))
	assert.Contains(t, u.fails(note, "extract", "--to", "fhir"), "--patient")
	assert.Contains(t, u.ok(note, "extract", "--to", "fhir", "--patient", "Patient/7"), `"reference":"Patient/7"`)
}

func TestAFileGivesTheSameThroughTheAPI(t *testing.T) {
	u := trainedUser(t)
	want := u.extract(hl7Note("T02"), "--offsets", "utf-16")[0]
	assert.Equal(t, "SITE|7", want.GetSource().GetPatient())
	require.NotEmpty(t, want.GetMentions())
	for _, m := range want.GetMentions() {
		assert.Equal(t, m.GetText(), string(utf16.Decode(utf16.Encode([]rune(want.GetText()))[m.GetStart():m.GetEnd()])))
	}

	server := u.launch().ready()
	conn, err := rpc.Dial(server.Listen, rpc.Credentials{})
	require.NoError(t, err)
	defer conn.Close()
	got, err := medrelv1.NewExtractionServiceClient(conn).Extract(t.Context(), &medrelv1.ExtractRequest{
		Model: "tiny", File: &medrelv1.InputFile{Content: []byte(hl7Note("T02"))}, OffsetUnit: medrelv1.OffsetUnit_OFFSET_UNIT_UTF16,
	})
	require.NoError(t, err)
	assert.True(t, proto.Equal(want, got), got)

	body := `{"model": "tiny", "offsetUnit": "OFFSET_UNIT_UTF16", "file": {"multiple": true, "content": "` +
		base64.StdEncoding.EncodeToString([]byte(hl7Note("T02")+hl7Note("T11"))) + `"}}`
	results := responses(t, u.request(http.DefaultClient, http.MethodPost, "http://"+server.HTTP+"/v1/extract", body).body)[0].GetResults()
	require.Len(t, results, 2)
	assert.True(t, proto.Equal(want, results[0]), results[0])
	assert.True(t, results[1].GetSkipped())
}

func TestNoticesReachTheUserInEveryFormat(t *testing.T) {
	u := trainedUser(t)
	report := `{"resourceType":"DiagnosticReport","id":"r","presentedForm":[{"url":"Binary/1"},{"data":"` + base64.StdEncoding.EncodeToString([]byte(note)) + `"}]}`
	assert.Contains(t, u.ok(report, "extract"), "Note: 1 of the 2 attachments")
	_, stderr, _ := u.run(report, "extract", "--to", "bioc")
	assert.Contains(t, stderr, "medrel: document r: 1 of the 2 attachments")
}

func TestConvert(t *testing.T) {
	const corpus = "1|t|Aspirin caused rash.\n1|a|\n1\t0\t7\tAspirin\tChemical\tD1\n1\t15\t19\trash\tDisease\tD2\n1\tCID\tD1\tD2\n\n2|t|Nothing.\n2|a|\n\n"
	u, dir := newUser(t, t.TempDir()), t.TempDir()
	assert.Empty(t, u.ok(u.ok(corpus, "convert", "--to", "bioc"), "convert", "--to", "brat", "--out", dir))
	assert.Equal(t, corpus, u.ok("", "convert", dir, "--to", "pubtator"))

	_, stderr, status := u.run(corpus, "convert", "--to", "i2b2", "--out", dir)
	assert.Zero(t, status)
	assert.Equal(t, "medrel: left out, as i2b2 cannot hold them: concept ids (2); jsonl holds everything\n", stderr)
	written, err := os.ReadFile(filepath.Join(dir, "1.xml"))
	require.NoError(t, err)
	assert.Contains(t, string(written), `fromText="Aspirin"`)
	assert.Contains(t, u.fails(corpus, "convert"), "--to")
}

func TestATemporalModelsLinksCanBeScored(t *testing.T) {
	u, dir := newUser(t, t.TempDir()), t.TempDir()
	u.ok("", "train", trainertest.WriteTemporal(t, dir))
	u = u.with("MEDREL_MODEL=tiny-time")
	gold := filepath.Join(dir, "test")
	for _, format := range []string{"i2b2", "brat"} {
		predicted := filepath.Join(dir, format)
		u.ok("", "extract", gold, "--pairs", "given", "--to", format, "--out", predicted)
		var score struct{ F1 float64 }
		require.NoError(t, json.Unmarshal([]byte(u.ok("", "score", "tlink", gold, predicted, "--match", "span", "--json")), &score))
		assert.Greater(t, score.F1, 0.5, format)
	}
	assert.Contains(t, u.ok("", "extract", gold), "\nTimeline\n")
}
