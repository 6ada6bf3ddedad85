//go:build servers

package fhir_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func TestHAPIFindsNoErrors(t *testing.T) {
	require.FileExists(t, "../../../.cache/fhir/installed", "run `make fhir-validator`")
	var lines [][]byte
	for _, source := range []*medrelv1.Source{
		{Patient: "Patient/1", Encounter: "Encounter/2", Id: "DocumentReference/3", Version: "4", Date: "2030-05-02T10:15:00.5+01:00", Replaces: []string{"DocumentReference/2"}},
		{Patient: "SOME SITE|X 1", Encounter: "urn:oid:1.2.3.4|9", Id: "d^APP", System: "APP^SITE", Version: "20300503", Date: "2030-05-02T10:15:00"},
		{Patient: "https://fhir.invalid/Patient/1", Id: "DiagnosticReport/a_b", Date: "2030-05"},
		{Patient: "urn:ietf:rfc:3986|urn:uuid:0c3151bd-1cbf-4d64-b04d-cd9187a4c6e0"},
		{Patient: "7"},
	} {
		lines = append(lines, transaction(t, source, findings("rash", `<b>"肝炎" 🩺</b>`)))
	}
	suspected := findings("rash")
	suspected.Relations[0].Assertion = medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED
	lines = append(lines, transaction(t, &medrelv1.Source{Patient: "7"}, suspected))
	withdrawn := &medrelv1.Source{Patient: "7", Status: medrelv1.NoteStatus_NOTE_STATUS_CANCELLED}
	lines = append(lines, transaction(t, &medrelv1.Source{Patient: "7"}, findings()), transaction(t, withdrawn, &medrelv1.ExtractResponse{Skipped: true}))
	// The last is wrong, to show that the validator looks inside the entries.
	lines = append(lines, bytes.ReplaceAll(lines[0], []byte(`"actual"`), []byte(`"maybe"`)))

	validate := exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", "-cp", ".cache/fhir/*", "tools/fhir/Validate.java")
	var stderr strings.Builder
	validate.Dir, validate.Stdin, validate.Stderr = "../../..", bytes.NewReader(bytes.Join(lines, []byte("\n"))), &stderr
	report, err := validate.Output()
	require.NoError(t, err, stderr.String())
	t.Log(string(report))
	assert.NotRegexp(t, fmt.Sprintf(`(?m)^[1-%d] (ERROR|FATAL) `, len(lines)-1), string(report))
	assert.Regexp(t, fmt.Sprintf(`(?m)^%d ERROR .*maybe`, len(lines)), string(report))
}
