package formats_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/sharedtest"
)

// The counts are those that each corpus is published with.
func TestCorporaAreReadWhole(t *testing.T) {
	for path, want := range map[string]map[string]int{
		"data/maccrobat/maccrobat2020.tar.gz": {"documents": 200, "mentions": 25189, "events": 14368, "discontinuous": 44, "sets": 2023, "BEFORE": 2014, "AFTER": 398},
		"data/e3c/english-layer1.tar.gz":      {"documents": 84, "EVENT": 4885, "TIMEX3": 380, "links": 4852, "CONTAINS": 2005},
		"golden/tlink/gold":                   {"documents": 66, "SECTIME": 132},
		"golden/tlink/system":                 {"documents": 66, "SECTIME": 132},
	} {
		docs, err := formats.ReadFile(sharedtest.Path(t, path), formats.ReadOptions{})
		require.NoError(t, err)
		got := map[string]int{"documents": len(docs)}
		for _, doc := range docs {
			assert.NotContains(t, doc.GetId(), "/")
			assert.NotContains(t, doc.GetId(), ".")
			got["mentions"] += len(doc.GetMentions())
			got["events"] += len(doc.GetEvents())
			got["links"] += len(doc.GetLinks())
			for _, m := range doc.GetMentions() {
				got[m.GetType()]++
				got["discontinuous"] += min(1, len(m.GetFragments()))
			}
			sets := 0
			for _, link := range doc.GetLinks() {
				got[link.GetType()]++
				sets = max(sets, int(link.GetSet()))
			}
			got["sets"] += sets
		}
		assert.Subset(t, got, want, path)
	}
}

func TestBC5CDRIsTheSameInBioC(t *testing.T) {
	bioc, err := formats.ReadFile(sharedtest.Path(t, "data/bc5cdr/CDR_DevelopmentSet.BioC.xml.gz"), formats.ReadOptions{})
	require.NoError(t, err)
	pubtator, err := formats.ReadFile(sharedtest.Path(t, "data/bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz"), formats.ReadOptions{})
	require.NoError(t, err)
	require.Len(t, bioc, len(pubtator))
	for _, set := range []string{"Training", "Test"} {
		_, err := formats.ReadFile(sharedtest.Path(t, "data/bc5cdr/CDR_"+set+"Set.BioC.xml.gz"), formats.ReadOptions{})
		require.NoError(t, err)
	}
	for i, want := range pubtator {
		bioc[i].TextDerived = false
		for _, m := range slices.Concat(bioc[i].GetMentions(), want.GetMentions()) {
			m.Id, m.Parts = "", nil // the two releases word the parts differently
		}
		requireSame(t, want, bioc[i])
	}
}

func TestCorporaSurviveARoundTrip(t *testing.T) {
	for path, targets := range map[string][]string{
		"data/maccrobat/maccrobat2020.tar.gz": {"brat", "bioc"},
		"data/e3c/english-layer1.tar.gz":      {"bioc", "jsonl"},
		"golden/tlink/system":                 {"i2b2", "bioc"},
	} {
		docs, err := formats.ReadFile(sharedtest.Path(t, path), formats.ReadOptions{})
		require.NoError(t, err)
		for _, doc := range docs {
			for _, format := range targets {
				requireSame(t, doc, through(t, format, doc))
			}
		}
	}
}
