package formats_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/formats"
	"github.com/medrel/medrel/internal/sharedtest"
)

func triple(predicate, object, objectType string) string {
	return fmt.Sprintf(`{"predicate": %q, "subject": "关节炎", "subject_type": "疾病", "object": {"@value": %q}, "object_type": {"@value": %q}}`, predicate, object, objectType)
}

func TestCMeIE(t *testing.T) {
	doc := readOne(t, `{"text": "关节炎@关节炎累及膝关节。查ACTH和CT，CT示关节肿。", "spo_list": [`+
		triple("发病部位", "膝关节", "部位")+","+triple("发病部位", "关节", "部位")+","+triple("发病部位", "膝", "部位")+","+
		triple("影像学检查", "CT", "检查")+","+triple("病因", "冷|湿", "社会学")+"]}")
	var mentions []string
	for _, m := range doc.GetMentions() {
		assert.Equal(t, m.GetText(), string([]rune(doc.GetText())[m.GetStart():m.GetEnd()]))
		mentions = append(mentions, fmt.Sprint(m.GetStart(), m.GetConceptIds()))
	}
	assert.Equal(t, []string{"0 [疾病:关节炎]", "4 [疾病:关节炎]", "9 [部位:膝关节]", "9 [部位:膝]", "19 [检查:CT]", "22 [检查:CT]", "25 [部位:关节]"}, mentions)
	assert.EqualValues(t, 4, doc.GetTitleEnd())
	assert.Regexp(t, "^[0-9a-f]{16}$", doc.GetId())
	require.Len(t, doc.GetRelations(), 5)
	assert.Equal(t, "社会学:冷%7C湿", doc.GetRelations()[4].GetTailId())
	assert.Regexp(t, "1 of the triples' names", doc.GetNotices())

	docs, errs := read(`{"text": "甲", "spo_list": [`+triple("病因", " ", "社会学")+"]}\n"+`{"text": "乙", "spo_list": 7}`+"\n"+`{"text": "丙", "spo_list": []}`, formats.ReadOptions{})
	assert.Len(t, docs, 1)
	require.Len(t, errs, 2)
	require.ErrorContains(t, errs[0], "triple 1 lacks")
	require.ErrorContains(t, errs[1], `"spo_list" does not have the form`)
}

func TestCMeIEDevelopmentFile(t *testing.T) {
	docs, err := formats.ReadFile(sharedtest.Path(t, "data/cmeie/CMeIE_dev.jsonl.gz"), formats.ReadOptions{})
	require.NoError(t, err)
	triples := 0
	for _, doc := range docs {
		triples += len(doc.GetRelations())
		require.Empty(t, doc.GetNotices())
	}
	assert.Len(t, docs, 3585)
	assert.Equal(t, 10626, triples)
}

func TestATableOfAbstracts(t *testing.T) {
	for _, file := range []string{
		"ID\tTitle\tAbstract\n7\t\"治未病\"初探\t目的：甲,乙\n",
		"\ufeffID\tTitle\tAbstract\t\r\n\r\n7\t\"\"\"治未病\"\"初探\"\t\"目的：甲,乙\"\t\r\n",
		"Year; Abstract; Title; ID\n2011;目的：甲,乙;\"\"\"治未病\"\"初探\";7\n",
		"id,title,abstract\n7,\"\"\"治未病\"\"初探\",\"目的：甲,乙\"",
	} {
		doc := readOne(t, file)
		assert.Equal(t, []any{"7", `"治未病"初探 目的：甲,乙`, int32(7)}, []any{doc.GetId(), doc.GetText(), doc.GetTitleEnd()})
	}
	docs, errs := read("id,title,abstract\n7,甲,乙\n", formats.ReadOptions{Columns: map[string]string{"text": "abstract"}})
	require.Empty(t, errs)
	assert.Equal(t, "乙", docs[0].GetText())
}
