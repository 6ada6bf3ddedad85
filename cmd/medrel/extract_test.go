package main

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/trainertest"
)

const note = trainertest.Filler + " Valproic acid caused renal failure. " + trainertest.Filler

func TestExtractFromRawText(t *testing.T) {
	u := trainedUser(t)
	r := u.extract(note)[0]
	require.Len(t, r.GetRelations(), 1)
	relation := r.GetRelations()[0]
	assert.Equal(t, "C000003", r.GetEntities()[relation.GetHead()].GetConceptId())
	assert.Equal(t, "renal failure", r.GetEntities()[relation.GetTail()].GetName())
	assert.Equal(t, "Valproic acid caused renal failure.", relation.GetEvidence()[0].GetText())
	assert.Contains(t, u.ok(note, "extract"), "Valproic acid ─induces→ renal failure")

	treated := strings.Replace(note, "caused", "relieved", 1)
	assert.Empty(t, u.extract(treated)[0].GetRelations())
	assert.Len(t, u.extract(treated, "--threshold", "0")[0].GetRelations(), 1)
	assert.InDelta(t, relation.GetProbability(), u.extract(note, "--precision", "fp32")[0].GetRelations()[0].GetProbability(), 0.02)
}

func TestAllOfALongTextIsRead(t *testing.T) {
	before := strings.Repeat(trainertest.Filler+"\r\n", 300)
	r := trainedUser(t).extract(before+note, "--threshold", "0")[0]
	require.Len(t, r.GetRelations(), 1)
	assert.Len(t, []rune(before+trainertest.Filler+" "), int(r.GetRelations()[0].GetEvidence()[0].GetStart()))
}

func TestEmptyDocumentGivesEmptyResult(t *testing.T) {
	for _, text := range []string{"", " \r\n"} {
		all := trainedUser(t).extract(text)
		require.Len(t, all, 1)
		assert.Empty(t, all[0].GetMentions())
		assert.Empty(t, all[0].GetRelations())
	}
}

func TestScoreOfExtractEqualsEvaluate(t *testing.T) {
	u, gold := trainedUser(t), filepath.Join(t.TempDir(), "gold.txt")
	// The last document's relation is not in its text, and must not be passed off as found.
	corpus := strings.TrimSpace(trainertest.Corpus(20, 3)) + "\n19\tCID\tC9\tD9\n"
	require.NoError(t, os.WriteFile(gold, []byte(corpus), 0o600))
	var evaluated struct {
		Given, Find struct {
			Pairs     int
			Relations map[string]float64
		}
	}
	require.NoError(t, json.Unmarshal([]byte(u.ok("", "evaluate", gold, "--json")), &evaluated))
	assert.Equal(t, 20, evaluated.Given.Pairs)
	for entities, want := range map[string]map[string]float64{"given": evaluated.Given.Relations, "find": evaluated.Find.Relations} {
		var scored map[string]float64
		predicted := u.ok("", "extract", gold, "--entities", entities, "--to", "pubtator")
		require.NoError(t, json.Unmarshal([]byte(u.ok(predicted, "score", "cdr", gold, "-", "--json")), &scored))
		assert.Equal(t, want, scored)
		assert.Greater(t, scored["f1"], 0.8)
		assert.Less(t, scored["recall"], 1.0)
	}
}

func TestOneBadDocumentFailsAlone(t *testing.T) {
	input := "a|t|Aspirin caused rash.\n\n" +
		"offset|t|Aspirin caused rash.\noffset\t0\t99\tAspirin\tChemical\tC1\n\n" +
		"script|t|阿司匹林引起皮疹，患者已经回家。\n\n" +
		"types|t|Aspirin caused rash.\ntypes\t0\t7\tAspirin\tGene\t1\n\n" +
		"z|t|Lithium caused tremor.\n"
	stdout, stderr, status := trainedUser(t).run(input, "extract", "--to", "jsonl")
	assert.Equal(t, 1, status)
	done := responses(t, stdout)
	require.Len(t, done, 2)
	assert.Equal(t, "z", done[1].GetDocumentId())
	assert.Regexp(t, "^medrel: .*document offset: .*past the end.*\n"+
		"medrel: document script: .*Han script.*\n"+
		"medrel: document types: .*Chemical, Disease.*\n"+
		"medrel: 3 of 5 documents failed\n$", stderr)
	assert.NotContains(t, stderr, "spirin")
}

func TestFailuresAreOneLineThatSaysWhatToDo(t *testing.T) {
	u := trainedUser(t)
	gone := httptest.NewServer(nil)
	gone.Close()
	offline := newUser(t, t.TempDir()).with("HF_ENDPOINT="+gone.URL, "HF_HOME="+t.TempDir())

	assert.Regexp(t, `unknown model "nope" \(known: tiny\): run`, u.fails(note, "extract", "--model", "nope"))
	assert.Contains(t, u.with("MEDREL_ONNXRUNTIME=").fails(note, "extract"), "run `medrel setup`")
	assert.Contains(t, u.fails(note, "extract", "--onnxruntime", filepath.Join(scratch, "train.txt")), "name a working library")
	assert.Contains(t, u.fails(note, "extract", "--entities", "given"), "let the model find them")
	assert.Contains(t, u.fails(strings.Repeat("a ", 500_001), "extract"), "1000000 characters")
	assert.Contains(t, u.with("MEDREL_TO=pdf").fails(note, "extract"), "MEDREL_TO")
	assert.Contains(t, u.fails(note, "extract", "--server", gone.Listener.Addr().String()), "start `medrel serve`")
	assert.Contains(t, u.fails("", "setup", "nope"), "the shipped ones are cdr")
	assert.Contains(t, offline.fails("", "setup"), "--encoder")
	assert.Contains(t, offline.fails(note, "extract"), "--encoder")
}

func TestTokenize(t *testing.T) {
	u, vocab := newUser(t, t.TempDir()), filepath.Join(t.TempDir(), "vocab.txt")
	require.NoError(t, os.WriteFile(vocab, []byte("[UNK]\na\n##b\n"), 0o600))
	stdout, _, status := u.run(`{"text": "😀 Ab"}`+"\r\n\r\nnot JSON\n"+`{"text": ""}`, "tokenize", "--vocab", vocab)
	assert.Equal(t, 1, status)
	//nolint:testifylint // these are JSON lines, not one JSON value
	assert.Equal(t, `{"ids":[0,1,2],"offsets":[[0,1],[2,3],[3,4]]}`+"\n"+
		`{"error":"stdin, line 3: is not a JSON object with a string \"text\""}`+"\n"+
		`{"ids":[],"offsets":[]}`+"\n", stdout)

	require.NoError(t, os.WriteFile(vocab, []byte("[UNK]\na\n##b\nA\n"), 0o600))
	assert.JSONEq(t, `{"ids":[3,2],"offsets":[[0,1],[1,2]]}`, u.ok(`{"text": "Ab"}`, "tokenize", "--vocab", vocab))
}
