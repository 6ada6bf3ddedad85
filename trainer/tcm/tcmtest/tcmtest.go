// Package tcmtest writes a made-up corpus in the form of the TCM corpus. What it says
// of herbs and diseases is not medical knowledge.
package tcmtest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// Recipe trains on the folder tcm beside it.
const Recipe = `name: tiny-tcm
family: cnn
task:
  name: tcm
  entity_types: [Herb, Formula, Syndrome, Disease]
  relations:
    - {label: herb-syndrome, head: Herb, tail: Syndrome}
    - {label: herb-disease, head: Herb, tail: Disease}
    - {label: formula-syndrome, head: Formula, tail: Syndrome}
    - {label: formula-disease, head: Formula, tail: Disease}
    - {label: syndrome-disease, head: Syndrome, tail: Disease}
data:
  train: [tcm]
encoder:
  dimensions: 8
  window: 40
training:
  epochs: 3
  batch_size: 4
  encoder_learning_rate: 0.02
  head_learning_rate: 0.005
  threshold: 0.5
`

// Types are the head and tail of each of the corpus's tables.
var Types = [][2]string{{"Herb", "Syndrome"}, {"Herb", "Disease"}, {"Formula", "Syndrome"}, {"Formula", "Disease"}, {"Syndrome", "Disease"}}

// The last name of each type is in no table and no abstract.
var names = map[string][]string{
	"Herb":     {"甘草", "黄芪", "当归", "柴胡", "人参", "薄荷"},
	"Formula":  {"炙甘草汤", "小柴胡汤", "四物汤", "理中丸", "二陈汤", "桂枝汤"},
	"Syndrome": {"气虚证", "血瘀证", "湿热证", "痰湿证", "黄疸病", "阴虚证"},
	"Disease":  {"胃炎", "慢性胃炎", "黄疸", "哮喘", "高血压", "失眠"},
}

// Header is the first line of the literature.
const Header = "ID\tTitle\tAbstract\n"

// Abstract is a line of the literature. Only its wording tells whether the two are related.
func Abstract(id int, head, tail string, related bool) string {
	finding := "毫无关联"
	if related {
		finding = "确有疗效"
	}
	return fmt.Sprintf("%d\t临床观察\t%s与%s，结果%s。\n", id, head, tail, finding)
}

// Write fills dir with recipe.yaml, whose path it returns, and the folder tcm. Each
// table has 25 pairs, each with one abstract: 5 labelled 1, 5 labelled 0, and 15
// labelled ?, whose abstracts read like those of the related ones.
func Write(t testing.TB, dir string) string {
	t.Helper()
	files := map[string]string{"tcm_literature.txt": Header}
	for entityType, list := range names {
		table := []byte("ID\tName\n")
		for id, name := range list {
			table = fmt.Appendf(table, "%d\t%s\n", id, name)
		}
		files["dic_"+strings.ToLower(entityType)+".txt"] = string(table)
	}
	for number, types := range Types {
		head, tail := types[0], types[1]
		table := fmt.Appendf(nil, "ID\t%[1]sID\t%[1]sName\t%[2]sID\t%[2]sName\tLabel\r\n", head, tail)
		for row := range 25 {
			h, tl := row/5, row%5
			label := []string{"1", "0", "?", "?", "?"}[(h+tl)%5]
			table = fmt.Appendf(table, "%d\t%d\t%s\t%d\t%s\t%s\r\n", row, h, names[head][h], tl, names[tail][tl], label)
			files["tcm_literature.txt"] += Abstract(25*number+row, names[head][h], names[tail][tl], label != "0")
		}
		files[strings.ToLower("candicate-relation_"+head+"2"+tail+".txt.gz")] = gzippedUTF16(t, string(table))
	}
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "tcm"), 0o750))
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "tcm", name), []byte(content), 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "recipe.yaml"), []byte(Recipe), 0o600))
	return filepath.Join(dir, "recipe.yaml")
}

func gzippedUTF16(t testing.TB, text string) string {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Writer(zip).Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, zip.Close())
	return packed.String()
}
