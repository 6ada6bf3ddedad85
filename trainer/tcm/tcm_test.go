package tcm_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/tcm"
	"github.com/medrel/medrel/trainer/tcm/tcmtest"
)

// read reads the made-up corpus, with some files replaced or, if empty, removed.
func read(t *testing.T, files map[string]string) (*tcm.Corpus, error) {
	t.Helper()
	dir := t.TempDir()
	r, err := recipe.Read(tcmtest.Write(t, dir))
	require.NoError(t, err)
	folder := filepath.Join(dir, "tcm")
	require.True(t, tcm.IsFolder(folder))
	require.False(t, tcm.IsFolder(dir))
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
		if content == "" {
			require.NoError(t, os.Remove(filepath.Join(folder, name)))
		}
	}
	return tcm.Read(folder, r.Task.Proto())
}

func TestContextSearch(t *testing.T) {
	c, err := read(t, map[string]string{"tcm_literature.txt": tcmtest.Header +
		"1\t\"治未病\"与甘草\t用于胃炎\t和慢性胃炎，不用于黄疸。\n" +
		"2\t甘草\t胃炎\n" +
		"3\t名称只在更长的名称之中\t炙甘草汤的炙甘草汤与黄疸\n" +
		"4\t\t\n"})
	require.NoError(t, err)
	require.Len(t, c.Documents, 2)
	doc := c.Documents[0]
	assert.True(t, doc.GetPartlyLabelled())
	assert.Len(t, doc.GetMentions(), 4)
	require.Len(t, doc.GetRelations(), 1)
	require.Len(t, doc.GetNonRelations(), 1, "the pair labelled ? is in neither list")
	assert.Equal(t, []string{"herb-disease", "Herb:0", "Disease:0", "Disease:1"},
		[]string{doc.GetRelations()[0].GetType(), doc.GetRelations()[0].GetHeadId(), doc.GetRelations()[0].GetTailId(), doc.GetNonRelations()[0].GetTailId()})

	assert.Len(t, c.Dictionary, 24)
	assert.Equal(t, 3, c.Coverage.Abstracts)
	assert.Regexp(t, `herb-disease +15 +10 \(5/5\) +2 \(1/1\) +3 \(2/1\)\n`, c.Coverage.String())
	assert.Regexp(t, `formula-disease +15 +10 \(5/5\) +0 `, c.Coverage.String())
}

func TestBadFilesAreRefused(t *testing.T) {
	const table, header = "candicate-relation_herb2disease.txt", "ID\tHerbID\tHerbName\tDiseaseID\tDiseaseName\tLabel\n"
	for cause, files := range map[string]map[string]string{
		"lacks tcm_literature.txt":                {"tcm_literature.txt": ""},
		"lacks dic_herb.txt":                      {"dic_herb.txt": ""},
		"none of the 1 abstracts":                 {"tcm_literature.txt": tcmtest.Header + "1\t甘草\t无\n"},
		"line 3: the row has 1 columns":           {"tcm_literature.txt": tcmtest.Header + "1\t甘草\t胃\n炎\n"},
		"has no header with the columns ID, Name": {"dic_herb.txt": "0\t甘草\n"},
		"line 2: has bytes that do not fit":       {"dic_herb.txt": "ID\tName\n0\t\xb8\xca\xb2\xdd\n"},
		`line 2: the label is ""`:                 {table: header + "1\t0\t甘草\t0\t胃炎\t\n"},
		"line 2: an id and its name are not":      {table: header + "1\t1\t甘草\t0\t胃炎\t1\n"},
		"line 3: an earlier row gives":            {table: header + "1\t0\t甘草\t0\t胃炎\t1\n2\t0\t甘草\t0\t胃炎\t0\n"},
	} {
		_, err := read(t, files)
		assert.ErrorContains(t, err, cause)
	}
}
