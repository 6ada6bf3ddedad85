package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/trainertest"
)

func TestSetupFromBundlesSwapsNoModelUnasked(t *testing.T) {
	older, newer := t.TempDir(), t.TempDir()
	trainedUser(t).ok("", "model", "export", "tiny", filepath.Join(older, "cdr"))
	builder := newUser(t, t.TempDir())
	builder.ok("", "train", trainertest.Write(t, t.TempDir(), "epochs: 4", "epochs: 1"))
	builder.ok("", "model", "export", "tiny", filepath.Join(newer, "cdr"))

	u := newUser(t, t.TempDir()).with("HF_HUB_OFFLINE=1", "HF_HOME="+t.TempDir())
	current := func() string { return u.ok("", "model", "show", "cdr") }
	assert.Len(t, u.with("MEDREL_BUNDLES="+older).extract(note), 1, "a missing model is set up from the bundles")
	assert.Contains(t, current(), "Revision: cdr@1\n")

	_, said, status := u.run("", "setup", "--bundles", newer)
	require.Zero(t, status, said)
	assert.Contains(t, said, "medrel model promote cdr@2")
	assert.Contains(t, current(), "Revision: cdr@1\n")

	u.ok("", "setup", "cdr", "--bundles", newer)
	u.ok("", "setup", "--bundles", older)
	assert.Contains(t, current(), "Revision: cdr@2\n")
	assert.NotContains(t, u.ok("", "model", "list"), "cdr@3")

	assert.Contains(t, u.fails("", "setup", "--bundles", t.TempDir()), "is empty")
	require.NoError(t, os.WriteFile(filepath.Join(older, "cdr", "vocab.txt"), []byte("damaged"), 0o600))
	assert.Contains(t, u.fails("", "setup", "--bundles", older), "vocab.txt")
}
