package ortlib

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/medrel/medrel/internal/fault"
)

const library = "the library"

var testRoutes = []route{npm("lib.so", checksum([]byte(library))), pip("any", "lib.so", checksum([]byte(library)))}

// clients leaves only the given programs on PATH. Each "downloads" a package that
// holds its content as the library, or fails if that is empty. runs names those run.
func clients(t *testing.T, contents map[string]string) (runs func() []string) {
	t.Helper()
	cp, err := exec.LookPath("cp")
	require.NoError(t, err)
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for program, content := range contents {
		name, archive := pack(t, program, content)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), archive, 0o600))
		action := cp + ` "$PATH/` + name + `" .`
		if content == "" {
			action = "echo no route >&2; echo more >&2; exit 1"
		}
		script := "#!/bin/sh\necho " + program + ` >> "$PATH/runs"` + "\n" + action + "\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, program), []byte(script), 0o700))
	}
	return func() []string {
		log, _ := os.ReadFile(filepath.Join(dir, "runs"))
		return strings.Fields(string(log))
	}
}

func pack(t *testing.T, program, content string) (string, []byte) {
	t.Helper()
	files := fstest.MapFS{testRoutes[0].library: {Data: []byte(content)}, testRoutes[1].library: {Data: []byte(content)}}
	var archive bytes.Buffer
	if program != "npm" {
		wheel := zip.NewWriter(&archive)
		require.NoError(t, wheel.AddFS(files))
		require.NoError(t, wheel.Close())
		return "package.whl", archive.Bytes()
	}
	zipped := gzip.NewWriter(&archive)
	tarred := tar.NewWriter(zipped)
	require.NoError(t, tarred.AddFS(files))
	require.NoError(t, tarred.Close())
	require.NoError(t, zipped.Close())
	return "package.tgz", archive.Bytes()
}

func requireInstalled(t *testing.T, home string) {
	t.Helper()
	path, err := Find(home, "")
	require.NoError(t, err)
	installed, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, library, string(installed))
	require.FileExists(t, filepath.Join(filepath.Dir(path), "LICENSE"))
	require.NoDirExists(t, filepath.Join(filepath.Dir(path), ".download"))
}

func TestInstallTakesTheFirstRouteThatWorks(t *testing.T) {
	for name, c := range map[string]struct {
		programs map[string]string
		runs     []string
	}{
		"npm":           {map[string]string{"npm": library, "pip3": library}, []string{"npm"}},
		"only pip":      {map[string]string{"pip": library}, []string{"pip"}},
		"npm fails":     {map[string]string{"npm": "", "pip3": library}, []string{"npm", "pip3"}},
		"npm's differs": {map[string]string{"npm": "other", "pip3": library}, []string{"npm", "pip3"}},
	} {
		t.Run(name, func(t *testing.T) {
			runs, home := clients(t, c.programs), t.TempDir()
			require.NoError(t, install(t.Context(), installedPath(home), testRoutes, io.Discard))
			requireInstalled(t, home)
			assert.Equal(t, c.runs, runs())
		})
	}
}

func TestAFailedInstallSaysWhyAndLeavesNoLibrary(t *testing.T) {
	for want, programs := range map[string]map[string]string{
		"npm: not installed; pip3: not installed": nil,
		`"no route"`:     {"npm": ""},
		"not the pinned": {"pip": "other"},
	} {
		t.Run(want, func(t *testing.T) {
			clients(t, programs)
			path := installedPath(t.TempDir())
			err := install(t.Context(), path, testRoutes, io.Discard)
			require.ErrorIs(t, err, fault.RuntimeMissing)
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "\n")
			assert.NoFileExists(t, path)
		})
	}
	require.ErrorContains(t, install(t.Context(), installedPath(t.TempDir()), nil, io.Discard), "--onnxruntime")
}

func TestInstallDownloadsOnceAndRepairs(t *testing.T) {
	runs, home := clients(t, map[string]string{"npm": library}), t.TempDir()
	run := func() error { return install(t.Context(), installedPath(home), testRoutes, io.Discard) }
	var group errgroup.Group
	for range 4 {
		group.Go(run)
	}
	require.NoError(t, group.Wait())
	assert.Len(t, runs(), 1)

	require.NoError(t, os.Truncate(installedPath(home), 3))
	require.NoError(t, run())
	requireInstalled(t, home)
}

func TestFind(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	for _, own := range []string{"", "own.so", "."} {
		_, err := Find(home, own)
		require.ErrorIs(t, err, fault.RuntimeMissing)
		require.ErrorContains(t, err, "medrel setup")
	}
	require.NoError(t, os.WriteFile("own.so", nil, 0o600))
	path, err := Find(home, "own.so")
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(home, "own.so"), path)
}
