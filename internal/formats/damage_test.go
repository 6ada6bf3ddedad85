package formats_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/sharedtest"
)

func TestTheErrorOfADamagedFileQuotesNoneOfItsNote(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(sharedtest.Path(t, "cases/inputs"), "*"))
	require.NoError(t, err)
	words, damage := regexp.MustCompile(`(?i)miodarone|thyro|fibrill|retired|exercise`), []string{"", "<", "&", `"`, "|", "\n", "\r", "\t", "\\", "|t|", "</", "\xff"}
	random, failures := rand.New(rand.NewPCG(1, 1)), 0
	for _, path := range paths {
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		places := words.FindAllIndex(whole, -1)
		for range min(len(places), 1) * 150 {
			// The damage is close to a word of the note, where a parser would quote it.
			at := min(max(0, places[random.IntN(len(places))][random.IntN(2)]+random.IntN(9)-4), len(whole))
			rest := whole[min(at+[]int{0, 1, 30, len(whole)}[random.IntN(4)], len(whole)):]
			damaged := slices.Concat(whole[:at], []byte(damage[random.IntN(len(damage))]), rest)
			for _, err := range formats.Read(bytes.NewReader(damaged), "file", formats.ReadOptions{}) {
				if err != nil {
					failures++
					require.NotRegexp(t, words, err.Error(), filepath.Base(path))
				}
			}
		}
	}
	require.Greater(t, failures, 1000)
}
