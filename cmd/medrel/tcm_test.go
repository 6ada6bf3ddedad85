package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/sharedtest"
	"github.com/medrel/medrel/trainer/tcm/tcmtest"
)

// related returns the relations in a raw text, as LABEL HEAD TAIL.
func (u user) related(text string) (all []string) {
	u.Helper()
	r := u.extract(text, "--model", "tiny-tcm")[0]
	for _, relation := range r.GetRelations() {
		head, tail := r.GetEntities()[relation.GetHead()], r.GetEntities()[relation.GetTail()]
		all = append(all, fmt.Sprintf("%s %s=%s %s=%s", relation.GetType(), head.GetName(), head.GetConceptId(), tail.GetName(), tail.GetConceptId()))
	}
	return all
}

func TestATCMModelReadsRawChinese(t *testing.T) {
	t.Parallel()
	u, recipe := newUser(t, t.TempDir()), tcmtest.Write(t, t.TempDir())
	assert.Contains(t, u.ok("", "train", recipe, "--folds", "2"), "pairs/herb-disease")
	u.ok("", "train", recipe)
	assert.Equal(t, []string{"herb-disease 薄荷=Herb:5 失眠=Disease:5"}, u.related("临床观察 薄荷与失眠，结果确有疗效。"), "names that only the dictionaries have")
	assert.Empty(t, u.related("临床观察 薄荷与失眠，结果毫无关联。"))
}

// The literature is made up: an abstract for every 16th labelled pair, and for as many unlabelled ones.
func TestCrossValidationOnTheRealTCMTables(t *testing.T) {
	tables := sharedtest.Path(t, "data/tcm")
	t.Parallel()
	u, dir := newUser(t, t.TempDir()), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "tcm"), os.DirFS(tables)))
	literature, rows := tcmtest.Header, map[bool]int{}
	for _, types := range tcmtest.Types {
		table := filepath.Join(tables, strings.ToLower("candicate-relation_"+types[0]+"2"+types[1]+".txt.gz"))
		require.NoError(t, formats.ReadColumns(table, []string{types[0] + "Name", types[1] + "Name", "Label"}, func(cells []string) error {
			labelled := cells[2] != "?"
			if rows[labelled]++; labelled && rows[true]%16 == 0 || !labelled && rows[false]%144 == 0 {
				literature += tcmtest.Abstract(rows[true]+rows[false], cells[0], cells[1], cells[2] != "0")
			}
			return nil
		}))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tcm", "tcm_literature.txt"), []byte(literature), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "recipe.yaml"), []byte(strings.Replace(tcmtest.Recipe, "epochs: 3", "epochs: 1", 1)), 0o600))

	stdout, stderr, status := u.run("", "train", filepath.Join(dir, "recipe.yaml"), "--folds", "5")
	require.Zero(t, status, stderr)
	assert.Regexp(t, `herb-disease +10579 +1176 \(544/632\) +73 `, stderr)
	assert.Regexp(t, `formula-syndrome +8693 +966 \(392/574\) +60 `, stderr)
	for _, types := range tcmtest.Types {
		for _, unit := range []string{"instances", "pairs"} {
			assert.Regexp(t, unit+"/"+strings.ToLower(types[0]+"-"+types[1])+` +\S+ +\S+ +(1\.0|0\.9)`, stdout)
		}
	}
}
