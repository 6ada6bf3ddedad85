package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/servertest"
)

// Each folder of testdata/stored is what one release stored, and its answers. None may ever be changed.
func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	releases, err := filepath.Glob("testdata/stored/*")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		servertest.EachStorage(t, func(t *testing.T, storage servertest.Storage) {
			require.NoError(t, os.CopyFS(storage.Home, os.DirFS(filepath.Join(release, "home"))))
			if storage.Blobs = ""; storage.Database != "" {
				servertest.Run(t, "psql", "--quiet", "--set=ON_ERROR_STOP=1", "--file="+filepath.Join(release, "postgres.sql"), storage.Database)
			}
			u := newUser(t, storage.Home).with(storage.Env()...)
			saved := func(name string) string {
				content, err := os.ReadFile(filepath.Join(release, name))
				require.NoError(t, err)
				return string(content)
			}

			// These name their bundle and their knowledge snapshot.
			for _, want := range responses(t, saved("answers.jsonl")) {
				got := u.extract(note, "--model", want.GetModel(), "--threshold", "0", "--precision", "fp32")[0]
				assertSameAnswer(t, want, got)
			}
			for _, request := range []string{"done", "waiting"} {
				id := u.submit(note, "--model", "tiny", "--request-id", request)
				assert.Len(t, responses(t, u.ok("", "job", "results", id))[0].GetRelations(), 1)
			}
			assert.Equal(t, 3, strings.Count(u.ok("", "job", "list"), "\n"), "both jobs were there")
			assert.Contains(t, u.ok("", "asset", "list"), "corpus")

			if storage.Database == "" {
				_, said, status := u.run("", "train", filepath.Join(release, "data/recipe.yaml"), "--encoder", filepath.Join(release, "data/encoder"))
				require.Zero(t, status, said)
				assert.Regexp(t, `(?s)Resuming after step [1-9].*epoch 4/4 .*relation F1 1\.0`, said)
			}
		})
	}
}

// Each folder of testdata/bundles is a bundle of a later format, and its answer. None may ever be changed.
func TestABundleOfEachFormatAnswersAsItDid(t *testing.T) {
	formats, err := filepath.Glob("testdata/bundles/*")
	require.NoError(t, err)
	require.NotEmpty(t, formats)
	for _, format := range formats {
		saved, err := os.ReadFile(filepath.Join(format, "answers.jsonl"))
		require.NoError(t, err)
		u := newUser(t, t.TempDir())
		u.ok("", "model", "import", "tiny", filepath.Join(format, "bundle"))
		assertSameAnswer(t, responses(t, string(saved))[0], u.extract(note, "--model", "tiny", "--threshold", "0", "--precision", "fp32")[0])
	}
}

// assertSameAnswer allows for another CPU's arithmetic, and for fields that a later release adds.
func assertSameAnswer(t *testing.T, want, got *medrelv1.ExtractResponse) {
	assert.Equal(t, []string{want.GetModelVersion(), want.GetKnowledgeVersion()}, []string{got.GetModelVersion(), got.GetKnowledgeVersion()})
	require.Len(t, got.GetEntities(), len(want.GetEntities()))
	for i, entity := range want.GetEntities() {
		assert.Equal(t, entity.GetName()+entity.GetConceptId(), got.GetEntities()[i].GetName()+got.GetEntities()[i].GetConceptId())
	}
	require.NotEmpty(t, want.GetRelations())
	require.Len(t, got.GetRelations(), len(want.GetRelations()))
	for i, relation := range want.GetRelations() {
		assert.InDelta(t, relation.GetProbability(), got.GetRelations()[i].GetProbability(), 1e-3)
		assert.True(t, proto.Equal(relation.GetEvidence()[0], got.GetRelations()[i].GetEvidence()[0]))
	}
}

func TestABundleOfANewerFormatIsRefused(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, bundle.ManifestFile), []byte(`{"formatVersion": 9999}`), 0o600))
	assert.Regexp(t, "bundle format 9999.*upgrade medrel", newUser(t, t.TempDir()).fails("", "model", "import", "new", folder))
}
