package scripts_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/services/tokenizer/scripts"
	"github.com/medrel/medrel/services/tokenizer/sentences"
)

var english = strings.Repeat("Amiodarone caused hypothyroidism in a retired tiler. ", 5)

func TestOf(t *testing.T) {
	assert.Equal(t, []string{"Latin"}, scripts.Of([]string{english, "TNF-α, 5 µg, café"}))
	assert.Equal(t, []string{"Han", "Latin"}, scripts.Of([]string{"患者服用胺碘酮后出现甲减，TSH 升高。"}))
	assert.Empty(t, scripts.Of([]string{"", "12 + 3"}))
}

func check(text string, known ...string) error {
	return scripts.Check(text, sentences.Split(text, 0), known)
}

func TestCheckPasses(t *testing.T) {
	for _, text := range []string{
		"", "120/80", "α", "TNF-α, IL-1β and γδ T cells; 5 μg.",
		"Name: 王小明\n\n" + english,
		english + "\n\nИван Петрович Сидоров",
		english + "She took Xiao Chai Hu Tang (小柴胡汤) from Dr. Παπαδόπουλος.",
	} {
		require.NoError(t, check(text, "Latin"), text)
	}
	assert.NoError(t, check("患者的 TSH 升高。", "Han"))
	assert.NoError(t, check("Привет, мир"))
}

func TestCheckRefuses(t *testing.T) {
	for text, cause := range map[string]string{
		"患者服用胺碘酮后出现甲减":                                         "mostly in the Han script",
		"Амиодарон вызвал гипотиреоз":                          "mostly in the Cyrillic script",
		english + "服药后皮疹。":                                     "sentence at 265-271 is in the Han script",
		english + "Появилась сыпь. " + english:                 "is in the Cyrillic script",
		english + "\n\nΗ αμιοδαρόνη προκάλεσε υποθυρεοειδισμό": "is in the Greek script",
	} {
		err := check(text, "Latin")
		require.ErrorIs(t, err, fault.UnsupportedScript, text)
		assert.Contains(t, err.Error(), cause)
	}
	require.ErrorContains(t, check(english, "Han"), "mostly in the Latin script, but the model was trained on Han text")
}
