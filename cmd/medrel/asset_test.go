package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAssetIsUploadedListedAndDeleted(t *testing.T) {
	u := newUser(t, t.TempDir())
	upload := func(args ...string) string {
		return strings.TrimSpace(u.ok("", append([]string{"asset", "upload"}, args...)...))
	}
	folder, file := upload("knowledge", knowledgeSamples, "--label", "release 1"), upload("corpus", knowledgeSamples+"/MEDI.csv")
	listed := u.ok("", "asset", "list")
	assert.Regexp(t, folder+` +knowledge .* release 1\n`, listed)
	assert.Regexp(t, file+` +corpus .* MEDI.csv\n`, listed)
	assert.Contains(t, u.fails("", "knowledge", "import", file), "of the kind corpus")

	u.ok("", "asset", "delete", folder)
	listed = u.ok("", "asset", "list")
	assert.NotContains(t, listed, folder)
	assert.Contains(t, listed, file)
	assert.Contains(t, u.fails("", "knowledge", "import", folder), "unknown asset")
}
