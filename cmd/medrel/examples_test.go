//go:build servers

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/gateway"
)

func TestTheExamples(t *testing.T) {
	const root, python = "../..", ".cache/examples/venv/bin/python"
	require.FileExists(t, filepath.Join(root, python), "run `make python-client`")
	u, dir := newUser(t, t.TempDir()), t.TempDir()
	u.ok("", "model", "import", gateway.DefaultModel, exportTiny(t))
	s := u.launch().ready()
	good, bad := filepath.Join(dir, "note.txt"), filepath.Join(dir, "scan.pdf")
	require.NoError(t, os.WriteFile(good, []byte(note), 0o600))
	require.NoError(t, os.WriteFile(bad, []byte("%PDF-1.7"), 0o600))
	run := func(t *testing.T, program []string, args ...string) string {
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), program[0], slices.Concat(program[1:], args)...)
		cmd.Dir, cmd.Stderr, cmd.Env = root, &stderr, append(os.Environ(), "no_proxy=127.0.0.1")
		stdout, err := cmd.Output()
		require.NoError(t, err, stderr.String())
		return string(stdout)
	}

	const found = `\S*note\S* Valproic acid CID renal failure\n`
	const several = `^\S*scan.pdf failed: .*PDF.*\n` + found + `$`
	for language, program := range map[string]func(string) []string{
		"go":     func(name string) []string { return []string{"go", "run", "./examples/go/" + name} },
		"python": func(name string) []string { return []string{python, "examples/python/" + name + ".py"} },
	} {
		t.Run(language, func(t *testing.T) {
			assert.Regexp(t, "^"+found+"$", run(t, program("call"), s.Listen, good))
			assert.Regexp(t, several, run(t, program("stream"), s.Listen, bad, good))
			for range 2 {
				assert.Regexp(t, several, run(t, program("job"), s.Listen, language, bad, good))
			}
		})
	}
	t.Run("curl", func(t *testing.T) {
		assert.Len(t, responses(t, run(t, []string{"sh", "examples/curl.sh"}, "http://"+s.HTTP, good))[0].GetRelations(), 1)
	})
}
