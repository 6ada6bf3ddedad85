package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const scoredNote = "Fever on Monday, then rash and pain."

// scoredFolders writes brat gold, and two systems' i2b2 files with other ids and types.
func scoredFolders(t *testing.T) (gold, right, wrong string) {
	gold, right, wrong = t.TempDir(), t.TempDir(), t.TempDir()
	write := func(folder, name, content string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	for i := range 8 {
		write(gold, fmt.Sprint(i, ".txt"), scoredNote)
		write(gold, fmt.Sprint(i, ".ann"), "T1\tSign_symptom 0 5\tFever\nT2\tDate 9 15\tMonday\nT3\tSign_symptom 22 26\trash\nT4\tSign_symptom 31 35\tpain\n"+
			"E1\tSign_symptom:T1\nE2\tSign_symptom:T3\nE3\tSign_symptom:T4\n*\tOVERLAP E1 T2\nR1\tBEFORE Arg1:E1 Arg2:E2\nR2\tMODIFY Arg1:T2 Arg2:E3\n")
		for folder, label := range map[string]string{right: "AFTER", wrong: "BEFORE"} {
			write(folder, fmt.Sprint(i, ".xml"), `<ClinicalNarrativeTemporalAnnotation><TEXT><![CDATA[`+scoredNote+`]]></TEXT><TAGS>
<EVENT id="E7" start="0" end="5" text="Fever" />
<EVENT id="E8" start="22" end="26" text="rash" />
<TIMEX3 id="T7" start="9" end="15" text="Monday" />
<TLINK id="TL0" fromID="T7" toID="E7" type="SIMULTANEOUS" />
<TLINK id="TL1" fromID="E8" toID="E7" type="`+label+`" />
</TAGS></ClinicalNarrativeTemporalAnnotation>`)
		}
	}
	return gold, right, wrong
}

func TestScoreTlinkAcrossFormats(t *testing.T) {
	u := newUser(t, t.TempDir())
	gold, right, wrong := scoredFolders(t)
	var scored struct {
		F1        float64
		Gold      int
		Events    struct{ Gold, RecallHits int }
		Documents []struct{ DocumentID string }
	}
	require.NoError(t, json.Unmarshal([]byte(u.ok("", "score", "tlink", gold, wrong, "--json")), &scored))
	assert.InDelta(t, 0.5, scored.F1, 1e-12)
	assert.Equal(t, []int{16, 24, 16}, []int{scored.Gold, scored.Events.Gold, scored.Events.RecallHits})
	assert.Equal(t, "7", scored.Documents[7].DocumentID)

	assert.Regexp(t, `all links +1.0000 +1.0000 +1.0000 +8 +8 +8 +8\n`, u.ok("", "score", "tlink", gold, right, "--labels", "before,after"))
	assert.Regexp(t, `all links +0.0000`, u.ok("", "score", "tlink", gold, right, "--match", "id"))
	assert.Regexp(t, `all links +0.5000`, u.ok("", "score", "tlink", filepath.Join(right, "0.xml"), filepath.Join(wrong, "1.xml")))

	xml, err := os.ReadFile(filepath.Join(right, "0.xml"))
	require.NoError(t, err)
	assert.Contains(t, u.fails(strings.Replace(string(xml), "pain.", "ache.", 1), "score", "tlink", filepath.Join(right, "0.xml"), "-"), "spans cannot be compared")
	require.NoError(t, os.Remove(filepath.Join(right, "3.xml")))
	assert.Contains(t, u.fails("", "score", "tlink", gold, right), `the predictions lack document "3"`)
}

func TestScoreLabelsAndCompare(t *testing.T) {
	u := newUser(t, t.TempDir())
	gold, right, wrong := scoredFolders(t)
	assert.Regexp(t, `predicted +AFTER +BEFORE +OVERLAP +\(none\)\nAFTER( +0){4}\nBEFORE +8( +0){3}\n`, u.ok("", "score", "labels", gold, wrong, "--of", "tlinks"))
	assert.Contains(t, u.ok("", "score", "labels", gold, wrong, "--json"), `{"count":8,"gold":"MODIFY","predicted":""}`)
	assert.Contains(t, u.ok("", "score", "compare", gold, wrong, right), "B beats A")
	assert.Contains(t, u.ok("", "score", "compare", gold, wrong, right, "--labels", "OVERLAP"), "may be chance")
	assert.Contains(t, u.fails("", "score", "compare", gold, wrong, right, "--metric", "oo", "--type", "CID"), "only one kind")
	assert.Contains(t, u.fails("", "score", "compare", gold, wrong, right, "--measure", "relation"), "nothing that this measure counts")
}
