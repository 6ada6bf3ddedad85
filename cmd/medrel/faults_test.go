//go:build servers

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/renameio/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/blobs"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/certs/certstest"
	"github.com/medrel/medrel/internal/servertest"
	"github.com/medrel/medrel/services/inference/onnx"
)

// outage is how long a store stays away.
const outage = 3 * time.Second

// otherTiny writes a bundle that answers as tiny does, under another digest.
func otherTiny(t *testing.T, card string) (folder, digest string) {
	b := edited(t, exportTiny(t), func(_ *medrelv1.Manifest, files map[string][]byte) { files[bundle.CardFile] = []byte(card) })
	folder = filepath.Join(t.TempDir(), "tiny")
	require.NoError(t, b.WriteDir(t.Context(), folder))
	return folder, b.Digest
}

func TestFaultsUnderLoad(t *testing.T) {
	storage := servertest.Storage{Home: t.TempDir(), Database: servertest.Postgres(t), Blobs: servertest.S3(t)}
	u := jobUser(t, storage).with("MEDREL_JOB_LEASE=2s")
	c := startCluster(u)
	remote, l := u.with("MEDREL_SERVER="+c.gateway.Listen), startLoad(c.gateway, 5*glance)
	version := func() string { return remote.extract(note)[0].GetModelVersion() }
	first := version()
	next, nextDigest := otherTiny(t, "next")
	l.goesOn("the start")

	restart := servertest.Stop(t, "postgres")
	time.Sleep(outage)
	restart()
	l.goesOn("a restart of PostgreSQL")

	// This import is past the servers, so they have yet to load it.
	u.ok("", "model", "import", "tiny", next)
	restart = servertest.Stop(t, "weed")
	l.goesOn("S3 stopped, with the model loaded")
	assert.Contains(t, remote.fails(note, "extract", "--model", "tiny@2"), "cannot reach its storage")
	restart()
	assert.Equal(t, nextDigest, remote.extract(note, "--model", "tiny@2")[0].GetModelVersion())

	store, err := blobs.OpenS3(t.Context(), storage.Blobs)
	require.NoError(t, err)
	defer store.Close()
	require.NoError(t, store.Put(t.Context(), "bundles/"+nextDigest+"/"+onnx.PairsFile, strings.NewReader("damaged")))

	// Each service then meets the others anew, with no model loaded.
	rotateCertificates(t, c)
	for _, s := range c.all() {
		s.crash()
		l.goesOn("a kill of the " + s.args[0])
	}

	assert.Contains(t, remote.fails("", "model", "promote", "tiny@2"), onnx.PairsFile)
	assert.Equal(t, first, version(), "a damaged bundle is not promoted")
	remote.ok("", "model", "import", "tiny", next)
	remote.ok("", "model", "promote", "tiny@2")
	assert.Equal(t, nextDigest, version())
	l.goesOn("a promotion")
	remote.ok("", "model", "rollback", "tiny")
	assert.Equal(t, first, version())
	l.goesOn("a rollback")
	l.end()
}

// rotateCertificates moves a cluster to a new authority, as docs/security.md says to.
func rotateCertificates(t *testing.T, c cluster) {
	fresh, err := certstest.Write(t.TempDir(), "medrel-gateway", "service")
	require.NoError(t, err)
	replace := func(path string, sources ...string) {
		var content []byte
		for _, source := range sources {
			part, err := os.ReadFile(source)
			require.NoError(t, err)
			content = append(content, part...)
		}
		require.NoError(t, renameio.WriteFile(path, content, 0o600))
	}
	const noticed = 1500 * time.Millisecond
	authorities := c.internal["service"].CA
	replace(authorities, authorities, fresh["service"].CA)
	time.Sleep(noticed)
	for name, files := range c.internal {
		replace(files.Key, fresh[name].Key)
		replace(files.Cert, fresh[name].Cert)
	}
	time.Sleep(noticed)
	replace(authorities, fresh["service"].CA)
}

// inOwnMounts runs the calling test again as a process that may mount, and reports whether this is that one.
func inOwnMounts(t *testing.T) bool {
	const marker = "IN_OWN_MOUNTS"
	if os.Getenv(marker) != "" {
		return true
	}
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "unshare", "--user", "--map-root-user", "--mount", self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), marker+"=1")
	said, err := cmd.CombinedOutput()
	t.Logf("%s", said)
	require.NoError(t, err)
	require.Contains(t, string(said), "--- PASS: "+t.Name())
	return false
}

func TestFaultOfAFullDiskDuringAPublish(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	disk := t.TempDir()
	require.NoError(t, syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=48m"))
	t.Cleanup(func() { _ = syscall.Unmount(disk, syscall.MNT_DETACH) })
	u := jobUser(t, servertest.Storage{Home: disk}).with("MEDREL_JOB_LEASE=2s")
	c := startCluster(u)
	remote, l := u.with("MEDREL_SERVER="+c.gateway.Listen), startLoad(c.gateway, 5*glance)
	first := remote.extract(note)[0].GetModelVersion()
	next, nextDigest := otherTiny(t, strings.Repeat("A long card. ", 100_000))
	l.goesOn("the start")

	// The disk fills at the bundle's first file, and then part of the way through it.
	filler := filepath.Join(disk, "filler")
	for _, room := range []int64{0, 256 << 10} {
		require.ErrorIs(t, os.WriteFile(filler, slices.Repeat([]byte{1}, 48<<20), 0o600), syscall.ENOSPC)
		info, err := os.Stat(filler)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(filler, info.Size()-room))
		assert.Contains(t, remote.fails("", "model", "import", "tiny", next, "--promote"), "storage is full")
		assert.Equal(t, first, remote.extract(note)[0].GetModelVersion())
		time.Sleep(outage)
	}
	require.NoError(t, os.Remove(filler))
	l.goesOn("a full disk")
	assert.NotContains(t, remote.ok("", "model", "list"), "tiny@2")
	remote.ok("", "model", "import", "tiny", next, "--promote")
	assert.Equal(t, nextDigest, remote.extract(note)[0].GetModelVersion())
	l.goesOn("the publish")
	l.end()
}
