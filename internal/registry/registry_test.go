package registry

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/servertest"
)

var _ bundle.Source = (*Registry)(nil)

func model(t *testing.T, vocab string) *bundle.Bundle {
	t.Helper()
	b, err := bundle.New(&medrelv1.Manifest{Family: "document"}, map[string][]byte{
		bundle.VocabFile: []byte(vocab), bundle.LexiconFile: nil, "encoder.onnx": bytes.Repeat([]byte{7}, 1<<16),
	})
	require.NoError(t, err)
	return b
}

func TestMain(m *testing.M) { servertest.Main(m) }

func openAt(t *testing.T, home string) *Registry { return openIn(t, servertest.Storage{Home: home}) }

func openIn(t *testing.T, s servertest.Storage) *Registry {
	t.Helper()
	r, err := Location(s).Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	return r
}

func publish(t *testing.T, r *Registry, name, vocab string) string {
	t.Helper()
	b := model(t, vocab)
	require.NoError(t, r.Publish(t.Context(), name, b))
	return b.Digest
}

// vocabOf reads all of a model, and returns its vocabulary.
func vocabOf(t *testing.T, r *Registry, nameOrDigest string) (string, error) {
	t.Helper()
	digest, err := r.Resolve(t.Context(), nameOrDigest)
	if err != nil {
		return "", err
	}
	b, err := r.Open(t.Context(), digest)
	if err != nil {
		return "", err
	}
	for _, file := range b.Files() {
		if _, err := b.Read(t.Context(), file); err != nil {
			return "", err
		}
	}
	vocab, err := b.Read(t.Context(), bundle.VocabFile)
	return string(vocab), err
}

func requireVocab(t *testing.T, r *Registry, nameOrDigest, want string) {
	t.Helper()
	vocab, err := vocabOf(t, r, nameOrDigest)
	require.NoError(t, err)
	require.Equal(t, want, vocab)
}

func TestPromoteAndRollBack(t *testing.T) {
	servertest.EachStorage(t, func(t *testing.T, s servertest.Storage) {
		ctx, writer, reader := t.Context(), openIn(t, s), openIn(t, s)
		first := publish(t, writer, "cdr", "one")
		publish(t, writer, "cdr", "two")
		publish(t, writer, "cdr", "two")
		publish(t, writer, "cdr", "one")
		waiting := model(t, "three")
		require.NoError(t, writer.Put(ctx, waiting))
		added, err := writer.Add(ctx, "cdr", waiting.Digest, false)
		require.NoError(t, err)
		require.Equal(t, Revision{Name: "cdr", Number: 3, Digest: waiting.Digest, Created: added.Created}, added)
		require.WithinDuration(t, time.Now(), added.Created, time.Minute)
		for reference, vocab := range map[string]string{"cdr": "one", "cdr@2": "two", "cdr@3": "three", first: "one"} {
			requireVocab(t, reader, reference, vocab)
		}

		_, err = writer.RollBack(ctx, "cdr", func(Revision) error { return fault.BadBundle })
		require.ErrorIs(t, err, fault.BadBundle)
		_, err = writer.RollBack(ctx, "cdr", func(Revision) error {
			_, err := reader.RollBack(ctx, "cdr", func(Revision) error { return nil })
			return err
		})
		require.ErrorIs(t, err, fault.Conflict, "two who roll back at once go back one step")
		requireVocab(t, reader, "cdr", "two")
		back, err := writer.RollBack(ctx, "cdr", func(Revision) error { return nil })
		require.NoError(t, err)
		require.Equal(t, "cdr@1", back.String())
		_, err = writer.RollBack(ctx, "cdr", func(Revision) error { return nil })
		require.ErrorContains(t, err, "no earlier promotion")

		publish(t, writer, "tcm", "one")
		page, err := reader.List(ctx, "", "cdr@2", 5)
		require.NoError(t, err)
		require.Equal(t, "[cdr@3 tcm@1]", fmt.Sprint(page))

		unnamed := model(t, "four")
		require.NoError(t, writer.Put(ctx, unnamed))
		require.NoError(t, errors.Join(writer.Discard(ctx, unnamed.Digest), writer.Discard(ctx, waiting.Digest)))
		requireVocab(t, reader, "cdr@3", "three")
		for _, reference := range []string{unnamed.Digest, "cdr@4", "cdr@0", "cdr@99999999999", "nul\x00"} {
			_, err = reader.Resolve(ctx, reference)
			require.ErrorIs(t, err, fault.UnknownModel)
		}
	})
}

func TestAMistypedURLIsNeitherAFileNorQuoted(t *testing.T) {
	for _, address := range []string{"postgre://u:hunter2@db/medrel", "host=db password=hunter2"} {
		for _, l := range []Location{{Home: t.TempDir(), Database: address}, {Home: t.TempDir(), Blobs: address}} {
			_, err := l.Open(t.Context())
			require.ErrorContains(t, err, "URL or the path")
			require.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestTheHomeIsPrivate(t *testing.T) {
	home := filepath.Join(t.TempDir(), "a b?c#d%20é")
	publish(t, openAt(t, home), "cdr", "one")
	require.FileExists(t, filepath.Join(home, "state", "medrel.db"))
	for _, dir := range []string{home, filepath.Join(home, "state")} {
		info, err := os.Stat(dir)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	}
}

func TestUnknownModel(t *testing.T) {
	r := openAt(t, t.TempDir())
	_, err := r.Resolve(t.Context(), "cdr")
	require.ErrorContains(t, err, `unknown model "cdr" (there are none yet): run `+"`medrel setup`")

	publish(t, r, "tcm", "one")
	publish(t, r, "cdr", "one")
	absent := model(t, "never stored").Digest
	for _, name := range []string{"", "CDR", "../cdr", "two\nlines"} {
		_, err := r.Resolve(t.Context(), name)
		require.ErrorIs(t, err, fault.UnknownModel)
		require.ErrorContains(t, err, "(known: cdr, tcm)")
		require.NotContains(t, err.Error(), "\n")
		_, err = r.Open(t.Context(), name)
		require.ErrorIs(t, err, fault.UnknownModel)
	}
	_, err = r.Add(t.Context(), "cdr", absent, true)
	require.ErrorIs(t, err, fault.UnknownModel)
	requireVocab(t, r, "cdr", "one")
}

func TestCheckName(t *testing.T) {
	for _, name := range []string{"cdr", "cdr-lite", "Ward_7.v2", strings.Repeat("a", 63)} {
		require.NoError(t, CheckName(name))
	}
	for _, name := range []string{"", "-x", ".", "a/b", "a b", "cdr\n", strings.Repeat("a", 64)} {
		require.ErrorIs(t, CheckName(name), fault.InvalidRequest, name)
	}
}

func TestPutRepairs(t *testing.T) {
	home := t.TempDir()
	r := openAt(t, home)
	digest := publish(t, r, "cdr", "one")
	path := func(file string) string { return filepath.Join(home, "state", "blobs", key(digest, file)) }
	for _, damage := range []func() error{
		func() error { return os.Remove(path(bundle.VocabFile)) },
		func() error { return os.Truncate(path("encoder.onnx"), 10) },
		func() error { return os.WriteFile(path(bundle.ManifestFile), []byte(`{"formatVersion":1}`), 0o600) },
	} {
		require.NoError(t, damage())
		_, err := vocabOf(t, r, "cdr")
		require.ErrorIs(t, err, fault.BadBundle)
		publish(t, r, "cdr", "one")
		requireVocab(t, r, "cdr", "one")
	}
	require.NoError(t, os.Remove(path(bundle.VocabFile)))
	_, err := r.Add(t.Context(), "tcm", digest, true)
	require.ErrorIs(t, err, fault.BadBundle)
}

func TestFailedPutStoresNoBundle(t *testing.T) {
	r, dir, b := openAt(t, t.TempDir()), t.TempDir(), model(t, "one")
	require.NoError(t, b.WriteDir(t.Context(), dir))
	require.NoError(t, os.Remove(filepath.Join(dir, bundle.VocabFile)))
	broken, err := bundle.OpenFS(os.DirFS(dir))
	require.NoError(t, err)

	require.ErrorIs(t, r.Put(t.Context(), broken), fault.BadBundle)
	_, err = r.Resolve(t.Context(), b.Digest)
	require.ErrorIs(t, err, fault.UnknownModel)
}

// Processes race to create one registry, and publish into it until they are killed.
func TestPublishedModelsSurviveKill(t *testing.T) {
	const homeVariable, nameVariable = "REGISTRY_TEST_HOME", "REGISTRY_TEST_NAME"
	if home := os.Getenv(homeVariable); home != "" {
		r := openAt(t, home)
		for i := range 1000 {
			fmt.Println(publish(t, r, "shared", fmt.Sprint(os.Getenv(nameVariable), i)))
		}
		return
	}

	home := t.TempDir()
	var children []*exec.Cmd
	var outputs []*bufio.Scanner
	for i := range 3 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), homeVariable+"="+home, fmt.Sprintf("%s=child%d-", nameVariable, i))
		output, err := child.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		children, outputs = append(children, child), append(outputs, bufio.NewScanner(output))
	}
	var accepted []string
	for _, output := range outputs {
		require.True(t, output.Scan())
		accepted = append(accepted, output.Text())
	}
	for i, child := range children {
		time.Sleep(7 * time.Millisecond)
		require.NoError(t, child.Process.Kill())
		for outputs[i].Scan() {
			accepted = append(accepted, outputs[i].Text())
		}
		require.Error(t, child.Wait())
	}

	r := openAt(t, home)
	for _, name := range append(accepted, "shared") {
		_, err := vocabOf(t, r, name)
		require.NoError(t, err)
	}
	var versions int
	require.NoError(t, r.DB.QueryRowContext(t.Context(), `SELECT COUNT(*) FROM model_versions`).Scan(&versions))
	require.GreaterOrEqual(t, versions, len(accepted))
}
