package scratch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAFolderWithoutItsProcessIsSwept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	used, remove, err := New()
	require.NoError(t, err)
	orphan, foreign := filepath.Join(os.TempDir(), prefix+"1"), filepath.Join(os.TempDir(), "other")
	for _, dir := range []string{used, orphan, foreign} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "corpus"), 0o700))
	}
	Sweep()
	require.NoDirExists(t, orphan)
	require.DirExists(t, used)
	require.DirExists(t, foreign)
	remove()
	require.NoDirExists(t, used)
}
