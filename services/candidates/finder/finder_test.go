package finder_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/sharedtest"
	"github.com/medrel/medrel/services/candidates/finder"
)

var marks = regexp.MustCompile(`([^{]*)(?:\{(\w) ([^}]*)\})?`)

// annotated reads mentions that are marked as {T name}.
func annotated(marked ...string) (docs []*medrelv1.Document) {
	for _, text := range marked {
		doc := &medrelv1.Document{}
		for _, part := range marks.FindAllStringSubmatch(text, -1) {
			start := int32(utf8.RuneCountInString(doc.GetText() + part[1]))
			if doc.Text += part[1] + part[3]; part[2] != "" {
				doc.Mentions = append(doc.Mentions, &medrelv1.Mention{Start: start, End: int32(utf8.RuneCountInString(doc.GetText())), Type: part[2], Text: part[3]})
			}
		}
		docs = append(docs, doc)
	}
	return docs
}

// assertFinds sends f through its file, and checks that it finds just what is marked.
func assertFinds(t *testing.T, f *finder.Finder, marked ...string) {
	t.Helper()
	f, err := finder.Parse(f.Marshal())
	require.NoError(t, err)
	for i, doc := range annotated(marked...) {
		mentions, err := f.Find(doc.GetText())
		require.NoError(t, err)
		text := []rune(doc.GetText())
		for _, m := range slices.Backward(mentions) {
			text = slices.Replace(text, int(m.GetStart()), int(m.GetEnd()), []rune("{"+m.GetType()+" "+m.GetText()+"}")...)
		}
		assert.Equal(t, marked[i], string(text))
	}
}

var corpus = []string{
	"{C Lithium} led to {D renal failure}, {D anemia} and {D acute renal failure} in {D Parkinson's disease}.",
	"{C Lead} may lead to {D ALL}, and can lead to {D SLE}. {C NO} is {C nitric oxide}.",
	"{C ketoconazole} and {C fluconazole} were given in an infusion, a transfusion or a perfusion for {D confusion} and {D effusion}.",
	"{C Serotonin} is {C serotonin}, and seldom {D serotonin}.",
}

func TestLearnedNames(t *testing.T) {
	assertFinds(t, finder.Learn(annotated(corpus...), nil),
		"😀 {C LITHIUM}-induced {D acute renal failure}; dilithium, lithium2",
		"{D Renal-\r\nfailures}, {D anaemia}, {D ane\u00admia}",
		"renal, failure; renal\r\n\r\nfailure",
		"{D Parkinson disease} or {D PARKINSON’S DISEASE}",
		"Lead and lead, but {C serotonin}",
		"All had {D ALL}, all of them. NO FEVER",
		"{C Nitric oxide} ({C NO}) rose, but no {C NO} was seen",
		"St Louis encephalitis (SLE) spread, and SLE killed",
		"{C Itraconazole} for a contusion",
		"",
	)
}

func TestADictionaryIsMatchedInUnsegmentedChinese(t *testing.T) {
	dictionary := annotated("{H 甘草}{F 炙甘草汤}{D 胃炎}{D 慢性胃炎}{D 肺炎（小儿）}{D 维生素D缺乏}{H 𠮷草}")[0].GetMentions()
	assertFinds(t, finder.Learn(nil, dictionary),
		"用{F 炙甘草汤}加{H 甘草}{H 𠮷草}治{D 慢性胃炎}，慢性浅表性{D 胃炎}30例",
		"{D 肺炎(小儿)}伴{D 维生素Ｄ缺乏}，{H 甘\n草}10g，甘。草",
	)
}

func TestTheOrderOfDocumentsDoesNotMatter(t *testing.T) {
	docs := annotated(corpus...)
	want := finder.Learn(docs, nil).Marshal()
	slices.Reverse(docs)
	assert.Equal(t, string(want), string(finder.Learn(docs, nil).Marshal()))
}

func TestRefusals(t *testing.T) {
	_, err := finder.Learn(annotated("{D 痈}"), nil).Find(strings.Repeat("痈", limits.Mentions+1))
	require.ErrorIs(t, err, fault.LimitExceeded)
	_, err = finder.Parse([]byte("medrel names 2\n"))
	require.ErrorContains(t, err, "does not begin")
	_, err = finder.Parse([]byte("medrel names 1\n\"D\"\t\"rash\"\t1\n\"D\"\t\"gout\"\tNaN\n"))
	require.ErrorContains(t, err, "line 3")
}

func TestBC5CDRDevelopmentSet(t *testing.T) {
	read := func(set string) []*medrelv1.Document {
		docs, err := formats.ReadFile(sharedtest.Path(t, "data/bc5cdr/CDR_"+set+"Set.PubTator.txt.gz"), formats.ReadOptions{})
		require.NoError(t, err)
		return docs
	}
	f := finder.Learn(read("Training"), nil)
	var right, found, gold int
	for _, doc := range read("Development") {
		mentions, err := f.Find(doc.GetText())
		require.NoError(t, err)
		found, gold = found+len(mentions), gold+len(doc.GetMentions())
		for _, m := range mentions {
			if slices.ContainsFunc(doc.GetMentions(), func(g *medrelv1.Mention) bool {
				return g.GetStart() == m.GetStart() && g.GetEnd() == m.GetEnd() && g.GetType() == m.GetType()
			}) {
				right++
			}
		}
	}
	score := metrics.FromCounts(right, found-right, gold-right)
	t.Log(score)
	assert.Greater(t, score.GetF1(), 0.775)
}
