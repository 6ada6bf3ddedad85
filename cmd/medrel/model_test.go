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
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/rpc"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/services/inference/onnx"
)

// exportTiny returns a folder with the model of trainedUser.
func exportTiny(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "tiny")
	trainedUser(t).ok("", "model", "export", "tiny", dir)
	return dir
}

// edited returns a copy of the bundle in a folder, changed and with checksums that fit.
func edited(t *testing.T, dir string, edit func(*medrelv1.Manifest, map[string][]byte)) *bundle.Bundle {
	b, err := bundle.OpenFS(os.DirFS(dir))
	require.NoError(t, err)
	manifest, files := proto.CloneOf(b.Manifest), map[string][]byte{}
	for name := range manifest.GetChecksums() {
		files[name], err = b.Read(t.Context(), name)
		require.NoError(t, err)
	}
	edit(manifest, files)
	b, err = bundle.New(manifest, files)
	require.NoError(t, err)
	return b
}

func TestModelCommands(t *testing.T) {
	u, first, second := newUser(t, t.TempDir()), exportTiny(t), t.TempDir()
	require.NoError(t, edited(t, first, func(_ *medrelv1.Manifest, files map[string][]byte) {
		files[bundle.CardFile] = []byte("# Ward\x1b[2J\xff")
	}).WriteDir(t.Context(), second))

	one, two := u.ok("", "model", "import", "ward", first), u.ok("", "model", "import", "ward", second)
	assert.Regexp(t, `\nward@1 +yes +`+strings.TrimSpace(one)+` .* local\nward@2 +`+strings.TrimSpace(two), u.ok("", "model", "list"))
	assert.Contains(t, u.ok("", "model", "show", "ward"), "| find/relations |")
	assert.NotContains(t, u.ok("", "model", "show", "ward@2"), "\x1b")
	assert.Equal(t, two, u.ok("", "model", "promote", "ward@2"))
	assert.Equal(t, two, u.ok("", "model", "promote", "alias", "ward"))
	assert.Equal(t, one, u.ok("", "model", "rollback", "ward"))
	assert.Equal(t, two, u.extract(note, "--model", "alias")[0].GetModelVersion()+"\n")

	assert.Contains(t, u.fails("", "model", "rollback", "ward"), "no earlier promotion")
	assert.Contains(t, u.fails("", "model", "promote", "ward@3"), "medrel model list ward")
	assert.Contains(t, u.fails("", "model", "lsit"), "unknown command")
	assert.NotContains(t, u.fails("", "model", "list", "--database", "postgres://me:hunter2@127.0.0.1:1/medrel"), "hunter2")
	require.NoError(t, os.Truncate(filepath.Join(second, bundle.VocabFile), 9))
	assert.Contains(t, u.fails("", "model", "import", "ward", second), "checksum")
}

// This server has both revisions loaded, and never loads some files. Another, or the same after a restart, would.
func TestDamageToAnyFileStopsAPromotionAndARollback(t *testing.T) {
	home, first, second := t.TempDir(), exportTiny(t), t.TempDir()
	next := edited(t, first, func(_ *medrelv1.Manifest, files map[string][]byte) { files[bundle.CardFile] = []byte("# Ward") })
	require.NoError(t, next.WriteDir(t.Context(), second))
	u := newUser(t, home)
	remote := u.with("MEDREL_SERVER=" + u.serve("--model="))
	remote.ok("", "model", "import", "ward", second)
	current := remote.ok("", "model", "import", "ward", first, "--promote")

	for _, file := range []string{onnx.PairsFile, onnx.EncoderInt8File, onnx.EncoderUint8File, onnx.EncoderFP16File} {
		require.NoError(t, os.Truncate(filepath.Join(home, "state", "blobs", "bundles", next.Digest, file), 9))
		assert.Contains(t, remote.fails("", "model", "promote", "ward@1"), file+" does not match its checksum")
		assert.Contains(t, remote.fails("", "model", "rollback", "ward"), file+" does not match its checksum")
		remote.ok("", "model", "import", "ward", second)
	}
	assert.Equal(t, current, remote.extract(note, "--model", "ward")[0].GetModelVersion()+"\n")
	assert.Equal(t, next.Digest+"\n", remote.ok("", "model", "rollback", "ward"))
}

func TestABadImportIsRefusedAndLeavesNothing(t *testing.T) {
	storage, tiny := servertest.Storage{Home: t.TempDir()}, exportTiny(t)
	c := client.New(newUser(t, storage.Home).launch("--model=").ready().dial(rpc.Credentials{}))
	type files = map[string][]byte
	for name, edit := range map[string]func(*medrelv1.Manifest, files){
		"no task":        func(m *medrelv1.Manifest, _ files) { m.Task = nil },
		"no encoder":     func(m *medrelv1.Manifest, _ files) { m.Encoder = nil },
		"endless window": func(m *medrelv1.Manifest, _ files) { m.Encoder.Overlap = m.GetEncoder().GetWindow() - 2 },
		"huge states":    func(m *medrelv1.Manifest, _ files) { m.Encoder.HiddenSize = 1 << 30 },
		"other states":   func(m *medrelv1.Manifest, _ files) { m.Encoder.HiddenSize++ },
		"negative piece": func(m *medrelv1.Manifest, _ files) { m.Encoder.ClsId = -1 },
		"fewer features": func(m *medrelv1.Manifest, _ files) { m.Features = m.GetFeatures()[1:] },
		"silent":         func(m *medrelv1.Manifest, _ files) { m.Thresholds["CID"] = 2 },
		"other family":   func(m *medrelv1.Manifest, _ files) { m.Family = "oracle" },
		"no vocabulary":  func(_ *medrelv1.Manifest, f files) { delete(f, bundle.VocabFile) },
		"not a graph":    func(_ *medrelv1.Manifest, f files) { f["pairs.onnx"] = []byte("text") },
	} {
		_, err := c.ImportModel(t.Context(), "ward", edited(t, tiny, edit), true)
		assert.Equal(t, fault.BadBundle, fault.ReasonOf(err), "%s: %v", name, err)
	}
	good := edited(t, tiny, func(*medrelv1.Manifest, files) {})
	for path, want := range map[string]fault.Reason{"../" + bundle.VocabFile: fault.InvalidRequest, "vocab.old": fault.BadBundle} {
		stream, err := c.Models.ImportModel(t.Context())
		require.NoError(t, err)
		// Only the reply says why a stream has ended.
		_ = good.Send(t.Context(), func(chunk *medrelv1.FileChunk) error {
			chunk.Path = strings.Replace(chunk.GetPath(), bundle.VocabFile, path, 1)
			return stream.Send(&medrelv1.ImportModelRequest{Name: "ward", Chunk: chunk})
		})
		_, err = stream.CloseAndRecv()
		assert.Equal(t, want, fault.ReasonOf(err), err)
	}
	assert.Empty(t, blobKeys(t, storage, ""))
	_, err := c.ImportModel(t.Context(), "ward", good, false)
	require.NoError(t, err)
}

func TestOnlyAnAdminExportsATrainedModel(t *testing.T) {
	u, dir := trainedUser(t), t.TempDir()
	key, callers := filepath.Join(dir, "key"), filepath.Join(dir, "callers.yaml")
	require.NoError(t, os.WriteFile(callers, []byte(u.ok("", "key", "lab", key, "--roles", "train")), 0o600))
	lab := u.with("MEDREL_SERVER="+u.serve("--callers", callers), "MEDREL_TOKEN_FILE="+key)
	assert.Contains(t, lab.fails("", "model", "export", "tiny", filepath.Join(dir, "out")), "private")
}
