package trainertest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// WriteRPCNN is Write for the family rpcnn. Each document names its pair in two
// sentences, and only the first, where they are further apart, has the verb.
func WriteRPCNN(t testing.TB, dir string, edits ...string) string {
	t.Helper()
	path := Write(t, dir, append(edits,
		"name: tiny", "name: tiny\nfamily: rpcnn", "name: ENCODER", "dimensions: 8", "window: 32", "window: 64",
		"mention_weight: 5", "batch_size: 8\n  instances: 4", "0.003", "0.03")...)
	for name, text := range map[string]string{"train.txt": twiceNamed(48, 1), "development.txt": twiceNamed(12, 2)} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return path
}

func twiceNamed(documents int, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var out strings.Builder
	for id := range documents {
		c, d, verb := random.IntN(len(chemicals)), random.IntN(len(diseases)), verbs[id%2]
		title := fmt.Sprintf("%s %s %s.", chemicals[c], verb, diseases[d])
		fmt.Fprintf(&out, "%d|t|%s\n%d|a|%s %s.\n", id, title, id, chemicals[c], diseases[d])
		for _, starts := range [][2]int{{0, len(chemicals[c]) + len(verb) + 2}, {len(title) + 1, len(title) + len(chemicals[c]) + 2}} {
			fmt.Fprintf(&out, "%d\t%d\t%d\t%s\tChemical\tC%06d\n", id, starts[0], starts[0]+len(chemicals[c]), chemicals[c], c)
			fmt.Fprintf(&out, "%d\t%d\t%d\t%s\tDisease\tD%06d\n", id, starts[1], starts[1]+len(diseases[d]), diseases[d], d)
		}
		if verb == "caused" {
			fmt.Fprintf(&out, "%d\tCID\tC%06d\tD%06d\n", id, c, d)
		}
		out.WriteString("\n")
	}
	return out.String()
}
