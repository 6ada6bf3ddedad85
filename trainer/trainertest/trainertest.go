// Package trainertest gives tests a corpus, an encoder and a recipe so small that
// they train in seconds.
package trainertest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/pretrained/pretrainedtest"
)

var (
	chemicals = []string{"aspirin", "lithium", "heparin", "valproic acid", "digoxin", "insulin"}
	diseases  = []string{"rash", "tremor", "renal failure", "anemia", "nausea", "fever"}
	// Only the verb tells whether the chemical induced the disease.
	verbs = []string{"caused", "relieved"}
)

// Filler is a sentence of the corpus that names nothing.
const Filler = "The patient went home."

// Recipe is the text of the recipe that Write writes. ENCODER stands for the encoder's folder.
const Recipe = `name: tiny
task:
  name: cid
  entity_types: [Chemical, Disease]
  relations:
    - {label: CID, head: Chemical, tail: Disease}
  max_distance: 64
data:
  train: [train.txt]
  development: [development.txt]
encoder:
  name: ENCODER
  window: 32
  overlap: 8
  dropout: 0
network:
  width: 16
training:
  epochs: 4
  mention_weight: 5
  encoder_learning_rate: 0.003
  head_learning_rate: 0.01
`

// Write fills dir with train.txt, development.txt, the folder encoder and
// recipe.yaml, whose path it returns. edits are pairs of old and new text for Recipe.
func Write(t testing.TB, dir string, edits ...string) string {
	t.Helper()
	words := strings.Fields(strings.Join(slices.Concat(chemicals, diseases, verbs), " ") + " the patient went home")
	pretrainedtest.Write(t, filepath.Join(dir, "encoder"), words)
	for name, text := range map[string]string{
		"train.txt":       Corpus(80, 1),
		"development.txt": Corpus(16, 2),
		"recipe.yaml":     strings.ReplaceAll(strings.NewReplacer(edits...).Replace(Recipe), "ENCODER", filepath.Join(dir, "encoder")),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return filepath.Join(dir, "recipe.yaml")
}

// Corpus returns made-up documents in PubTator form. Each says that one chemical
// caused or relieved one disease, among some Filler.
func Corpus(documents int, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var out strings.Builder
	for id := range documents {
		c, d, verb := random.IntN(len(chemicals)), random.IntN(len(diseases)), verbs[id%2]
		// Lengths vary by a piece at a time, so that no position gives a mention away.
		before := "The patient went" + strings.Repeat(" home", random.IntN(22)) + ". "
		fmt.Fprintf(&out, "%d|t|%s\n%d|a|%s%s %s %s.%s\n", id, Filler, id, before, chemicals[c], verb, diseases[d], strings.Repeat(" "+Filler, random.IntN(3)))
		start := len(Filler) + 1 + len(before)
		fmt.Fprintf(&out, "%d\t%d\t%d\t%s\tChemical\tC%06d\n", id, start, start+len(chemicals[c]), chemicals[c], c)
		start += len(chemicals[c]) + len(verb) + 2
		fmt.Fprintf(&out, "%d\t%d\t%d\t%s\tDisease\tD%06d\n", id, start, start+len(diseases[d]), diseases[d], d)
		if verb == "caused" {
			fmt.Fprintf(&out, "%d\tCID\tC%06d\tD%06d\n", id, c, d)
		}
		out.WriteString("\n")
	}
	return out.String()
}
