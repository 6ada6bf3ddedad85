package trainertest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/pretrained/pretrainedtest"
)

// TemporalRecipe is the text of the recipe that WriteTemporal writes.
const TemporalRecipe = `name: tiny-time
family: document
task:
  name: tlink
  relates: mentions
  temporal: true
  neighbours: 2
  max_distance: 64
  entity_types: [EVENT, TIMEX3]
  relations:
    - {label: BEFORE, inverse: AFTER}
    - {label: AFTER}
    - {label: OVERLAP, symmetric: true}
data:
  train: [train]
  development: [development]
encoder:
  name: ENCODER
  window: 32
  overlap: 8
  dropout: 0
network:
  width: 16
training:
  epochs: 4
  encoder_learning_rate: 0.003
  head_learning_rate: 0.01
`

// Only the word between two events tells how they stand.
var connectives = []struct{ word, label string }{{"before", "BEFORE"}, {"after", "AFTER"}, {"with", "SIMULTANEOUS"}}

// WriteTemporal is Write for a temporal task. Its corpora are the folders train,
// development and test, of made-up notes in i2b2's XML.
func WriteTemporal(t testing.TB, dir string, edits ...string) string {
	t.Helper()
	words := strings.Fields(strings.Join(diseases, " ") + " before after with admission date the patient had 2030 01 02")
	pretrainedtest.Write(t, filepath.Join(dir, "encoder"), words)
	random := rand.New(rand.NewPCG(1, 0))
	for _, set := range []struct {
		folder string
		notes  int
	}{{"train", 60}, {"development", 9}, {"test", 9}} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, set.folder), 0o750))
		for i := range set.notes {
			require.NoError(t, os.WriteFile(filepath.Join(dir, set.folder, fmt.Sprintf("%d.xml", i)), []byte(i2b2Note(i, random)), 0o600))
		}
	}
	recipe := strings.ReplaceAll(strings.NewReplacer(edits...).Replace(TemporalRecipe), "ENCODER", filepath.Join(dir, "encoder"))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "recipe.yaml"), []byte(recipe), 0o600))
	return filepath.Join(dir, "recipe.yaml")
}

// i2b2Note has two events, which both came before the admission.
func i2b2Note(number int, random *rand.Rand) string {
	var text, tags strings.Builder
	mention := func(before, tag, id, name, rest string) {
		text.WriteString(before)
		fmt.Fprintf(&tags, `<%s id="%s" start="%d" end="%d" text="%s" %s />`+"\n", tag, id, text.Len(), text.Len()+len(name), name, rest)
		text.WriteString(name)
	}
	const event = `modality="FACTUAL" polarity="POS" type="PROBLEM"`
	link, order := connectives[number%len(connectives)], random.Perm(len(diseases))
	mention("\nAdmission Date :\n", "TIMEX3", "T0", "2030-01-02", `type="DATE" val="2030-01-02" mod="NA"`)
	mention("\nThe patient"+strings.Repeat(" had", 1+random.IntN(4))+" ", "EVENT", "E0", diseases[order[0]], event)
	mention(" "+link.word+" ", "EVENT", "E1", diseases[order[1]], event)
	for i, ends := range [][3]string{{"E0", "E1", link.label}, {"E0", "T0", "BEFORE"}, {"E1", "T0", "BEFORE"}} {
		fmt.Fprintf(&tags, `<TLINK id="TL%d" fromID="%s" fromText="" toID="%s" toText="" type="%s" />`+"\n", i, ends[0], ends[1], ends[2])
	}
	return "<?xml version=\"1.0\" encoding=\"UTF-8\" ?>\n<ClinicalNarrativeTemporalAnnotation>\n<TEXT><![CDATA[" + text.String() +
		" .\n]]></TEXT>\n<TAGS>\n" + tags.String() + "</TAGS>\n</ClinicalNarrativeTemporalAnnotation>\n"
}
