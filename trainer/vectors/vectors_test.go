package vectors

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/network"
	"github.com/medrel/medrel/trainer/pretrained"
)

func load(t *testing.T, name, content string) (*pretrained.Checkpoint, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return Load(path, nil)
}

func floats(values ...float32) string {
	raw, _ := binary.Append(nil, binary.LittleEndian, values)
	return string(raw)
}

func TestEveryFormGivesTheSameTable(t *testing.T) {
	const glove = "Rash 1 -2.5\nrash 9 9\n发热 3e-1 4\n"
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write([]byte(glove))
	require.NoError(t, zipper.Close())
	for name, content := range map[string]string{
		"glove.txt":    glove,
		"glove.txt.gz": zipped.String(),
		"windows.txt":  "\ufeff3 2\r\n" + strings.ReplaceAll(glove, "\n", " \r\n\r\n"),
		"no-end.txt":   "3 2\n" + strings.TrimSpace(glove),
		"c.bin":        "3 2\nRash " + floats(1, -2.5) + "\nrash " + floats(9, 9) + "\n发热 " + floats(0.3, 4) + "\n",
		"gensim.bin":   "3 2\nRash " + floats(1, -2.5) + "rash " + floats(9, 9) + "发热 " + floats(0.3, 4),
	} {
		got, err := load(t, name, content)
		require.NoError(t, err, name)
		assert.Equal(t, "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nrash\n发热\n", string(got.Vocab), name)
		assert.Equal(t, []float32{1, -2.5, 0.3, 4}, got.Weights[network.WordVectors].Data[10:], name)
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	for cause, content := range map[string]string{
		"1 to 4096 dimensions":      "",
		"cut short after 1 words":   "2 2\nrash " + floats(1, 2) + "fever " + floats(1),
		"cut short after 2 words":   "3 2\na 1 2\nb 3 4\n",
		"word 2: it has fewer than": "a 1 2\nb 3\n",
		"word 2 has a value":        "a 1 2\nb NaN 4\n",
		"value 2 is not a number":   "a 1 2,5\n",
	} {
		_, err := load(t, "vectors", content)
		assert.ErrorContains(t, err, cause)
	}
}
