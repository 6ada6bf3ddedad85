package knowledge_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/internal/transfer"
)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func sample(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(samples, name))
	require.NoError(t, err)
	return string(content)
}

func gzipped(t *testing.T, content string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, content)
	require.NoError(t, w.Close())
	return packed.String()
}

// zipped holds each content under one name.
func zipped(t *testing.T, name string, contents ...string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, content := range contents {
		entry, err := archive.Create(name)
		require.NoError(t, err)
		fmt.Fprint(entry, content)
	}
	require.NoError(t, archive.Close())
	return packed.String()
}

func open(b *knowledge.Built, whole bool) (*knowledge.Snapshot, error) {
	return knowledge.Open(b.Digest, func(part string) ([]byte, error) { return b.Parts[part], nil }, whole)
}

func summary(b *knowledge.Built) (lines []string) {
	for _, s := range b.Sources() {
		lines = append(lines, fmt.Sprint(s.GetFormat(), " ", s.GetJoinedRows(), "/", s.GetRows(), " ", s.GetPairs(), " ", s.GetUnjoined()))
	}
	return lines
}

func TestEachFormatIsToldByItsContent(t *testing.T) {
	built := build(t, nil, samples)
	assert.Equal(t, []string{
		"ctd-associations 6/7 5 [EXAMPLE SYNDROME 1]", "ctd-chemicals 1/2 0 [Chemicals]", "ctd-diseases 1/1 0 []",
		"medi 2/3 2 [Nothing, really]", "mesh-descriptors 7/8 0 []", "mesh-supplementary 2/3 0 []",
		"sider-drug-names 2/3 0 [nosuchdrug]", "sider-indications 1/2 1 []", "sider-side-effects 2/4 2 [Shaking nosuchdrug]",
	}, summary(built))
	assert.Empty(t, built.Notices)
}

func TestImportsAddUpInAnyOrder(t *testing.T) {
	files, err := knowledge.Files(samples)
	require.NoError(t, err)
	var snapshot *knowledge.Snapshot
	for _, file := range files {
		built := build(t, snapshot, file.Path)
		snapshot, err = open(built, true)
		require.NoError(t, err)
	}
	assert.Equal(t, build(t, nil, samples).Digest, snapshot.Digest)

	newer := build(t, snapshot, write(t, "new.tsv", "ChemicalID\tDiseaseID\tPubMedIDs\nD002945\tD001714\t5\n"))
	assert.Equal(t, []string{"ctd-associations: the earlier CTD_chemicals_diseases.tsv is replaced"}, newer.Notices)
	assert.NotContains(t, described(newer.Without(nil, false), lithium, tremor), "ctd_marker/pair")
	assert.Contains(t, described(newer.Without(nil, false), lithium, tremor), "sider_effect/pair")
	assert.Contains(t, described(snapshot.Without(nil, false), lithium, tremor), "ctd_marker/pair")
}

func TestAFileAsPeopleSaveItGivesTheSameSnapshot(t *testing.T) {
	const name = "CTD_chemicals_diseases.tsv"
	clean := sample(t, name)
	separated := func(separator rune) string {
		var out strings.Builder
		w := csv.NewWriter(&out)
		w.Comma = separator
		for line := range strings.Lines(clean) {
			require.NoError(t, w.Write(strings.Split(strings.TrimSuffix(line, "\n"), "\t")))
		}
		w.Flush()
		return out.String()
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)

	want := build(t, nil, filepath.Join(samples, name)).Digest
	for form, content := range map[string]string{
		"gzip": gzipped(t, clean), "zip": zipped(t, name, clean), "utf-16": utf16, "csv": separated(','), "semicolons": separated(';'), "quoted": separated('\t'),
		"windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "no comments": "Lithium" + strings.SplitN(clean, "Lithium", 2)[1],
		"title and blank rows": "My export\n\n" + clean + "\t\t\n", "classic mac": strings.ReplaceAll(clean, "\n", "\r"),
		"classic mac csv": strings.ReplaceAll(separated(','), "\n", "\r"), "converted twice": strings.ReplaceAll(clean, "\n", "\r\r\n"),
	} {
		assert.Equal(t, want, build(t, nil, write(t, name, content)).Digest, form)
	}
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	const header = "ChemicalID\tDiseaseID\tDirectEvidence\tPubMedIDs\n"
	packed := gzipped(t, sample(t, "desc.xml"))
	for content, cause := range map[string]string{
		"":                                    "no file of CTD",
		"CID100000001\tA16AA01\n":             "no file of CTD",
		header:                                "no rows",
		header + "lithium\tD014202\t\t1\n":    `line 2: "lithium" in the column chemicalid is no MeSH id`,
		header + "D008094\tD014202\tyes\t1\n": "line 2: DirectEvidence",
		header + "D008094\tD014202\t\t1E+07":  "no PubMed id",
		header + "D008094\tD014202\t\t1\t2\n": "line 2 has 5 columns",
		"ChemicalID,DiseaseID,InferenceScore,PubMedIDs\nD008094,D014202,3,1": "without the column DirectEvidence",
		"DRUG_DESC,INDICATION_DESCRIPTION\nLithium,\"Mania\nAspirin,Pain\n":  "line 2 has a quote that is not closed",
		packed[:len(packed)/2]:                             "cut short",
		sample(t, "desc.xml")[:900]:                        "unexpected EOF",
		zipped(t, "desc.xml", sample(t, "desc.xml"))[:100]: "cut short",
	} {
		_, err := tryBuild(t, nil, write(t, "file", content))
		assert.ErrorContains(t, err, cause)
	}
}

func TestLimitsHoldForWhatIsUnpacked(t *testing.T) {
	refused := func(content, cause string) {
		t.Helper()
		_, err := tryBuild(t, nil, write(t, "file", content))
		require.ErrorIs(t, err, fault.LimitExceeded)
		assert.ErrorContains(t, err, cause)
	}
	refused("ChemicalID,DiseaseID\n\""+strings.Repeat("x", 17<<20), "longer than 16 MiB")

	var names strings.Builder
	for i := range 101 {
		fmt.Fprintf(&names, "CID100000085\tdrug%d\n", i)
	}
	_, err := tryBuild(t, nil, write(t, "file", names.String()))
	require.ErrorContains(t, err, "more than 100 names")

	table := sample(t, "MEDI.csv")
	defer func(usual transfer.Limit) { knowledge.Limit = usual }(knowledge.Limit)
	knowledge.Limit = transfer.Limit{Files: 3, Bytes: int64(2 * len(table))}
	build(t, nil, write(t, "file", zipped(t, "medi", table, table, "")))
	refused(zipped(t, "medi", table, table, table), "when unpacked")
	refused(zipped(t, "medi", table, "", "", ""), "more than 3 files")
}

// They are sent by their names, and the chunks of one name are one file.
func TestFilesOfOneNameStayApart(t *testing.T) {
	first, second := write(t, "data", "1"), write(t, "data", "2")
	files, err := knowledge.Files(first, second, first)
	require.NoError(t, err)
	assert.Equal(t, []knowledge.File{{Name: "data", Path: first}, {Name: "data (2)", Path: second}}, files)
}

func TestNoticesSayWhatIsPassedOverOrMissing(t *testing.T) {
	readme := write(t, "README", "About SIDER.")
	folder := filepath.Dir(readme)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "se"), []byte("flat\tstereo\n"+sample(t, "meddra_all_se.tsv")), 0o600))
	notices := strings.Join(build(t, nil, folder).Notices, "\n")
	for _, part := range []string{"README is passed over", "drug_names.tsv", "import MeSH"} {
		assert.Contains(t, notices, part)
	}
}

func TestADamagedSnapshotDoesNotOpen(t *testing.T) {
	built := build(t, nil, samples)
	for part, content := range built.Parts {
		content[len(content)-1]++
		_, err := open(built, true)
		require.ErrorContains(t, err, "damaged", part)
		content[len(content)-1]--
	}
}

func TestTheCoreGivesEveryFeatureThatDoesNotAskForMore(t *testing.T) {
	built := build(t, nil, samples)
	want := described(built.Without(nil, false), cisplatin, tremor)
	require.Contains(t, want, "ctd_inferred/pair")
	for _, whole := range []bool{true, false} {
		opened, err := open(built, whole)
		require.NoError(t, err)
		assert.Equal(t, want, described(opened.Without(nil, false), cisplatin, tremor))
		maps.DeleteFunc(want, func(name string, _ float64) bool { return knowledge.NeedsWhole("knowledge/" + name) })
	}
}
