package weights_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/fuzztest"
	"github.com/medrel/medrel/trainer/weights"
)

// requireSound takes any error, but no tensor that does not fill its shape, and no memory that the file does not justify.
func requireSound(t *testing.T, file string, read func() (weights.Set, error)) {
	t.Helper()
	var set weights.Set
	require.Less(t, fuzztest.Allocated(func() { set, _ = read() }), 16<<20+1000*len(file))
	for name, tensor := range set {
		values := 1
		for _, size := range tensor.Shape {
			require.GreaterOrEqual(t, size, 0, name)
			values *= size
		}
		require.Len(t, tensor.Data, values, name)
	}
}

func FuzzSafetensors(f *testing.F) {
	f.Add(`{"__metadata__":{"a":"b"},"w":{"dtype":"F16","shape":[1,2],"data_offsets":[0,4]},"n":{"dtype":"U8","shape":[],"data_offsets":[4,5]}}`, "12345")
	f.Fuzz(func(t *testing.T, header, body string) {
		for _, file := range []string{little(uint64(len(header))) + header + body, body + header} {
			requireSound(t, file, func() (weights.Set, error) {
				set, _, err := weights.ReadSafetensors([]byte(file))
				return set, err
			})
		}
	})
}

func FuzzTorchFile(f *testing.F) {
	f.Add(legacy())
	f.Add(archive(f, stateDict("", 3), "little"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, file string) {
		requireSound(t, file, func() (weights.Set, error) { return readTorch(t, dir, file) })
	})
}

// FuzzTorchPickle packs the pickle itself, since few changes to an archive keep its checksums.
func FuzzTorchPickle(f *testing.F) {
	f.Add(stateDict("", 3))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, pickle string) {
		file := archive(t, pickle, "little")
		requireSound(t, file, func() (weights.Set, error) { return readTorch(t, dir, file) })
	})
}

func TestATorchFileCannotAskForMoreThanItHolds(t *testing.T) {
	var claiming bytes.Buffer
	w := zip.NewWriter(&claiming)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "model/data.pkl", UncompressedSize64: 1 << 40})
	require.NoError(t, err)
	require.NoError(t, w.Close())
	for want, file := range map[string]string{
		"unpacks to more":   claiming.String(),
		"over the limit":    archive(t, pickled("\x8e"+little(uint64(1<<40))), "little"),
		"many objects":      archive(t, pickled("}"+strings.Repeat("}b", 17)), "little"),
		"does not begin as": "\x95" + little(uint64(1<<40)),
		"many more values":  archive(t, strings.Replace(stateDict("", 3), tuple(2)+tuple(0), tuple(1<<23)+tuple(0), 1), "little"),
		"unknown kind":      archive(t, strings.Replace(stateDict("", 3), str("0"), "]q\x00h\x00a", 1), "little"), // a list that holds itself
	} {
		_, err := readTorch(t, t.TempDir(), file)
		require.ErrorContains(t, err, want)
	}
}

func TestAPickleMayHaveFrames(t *testing.T) {
	body := strings.TrimPrefix(stateDict("", 3), "\x80\x02")
	set, err := readTorch(t, t.TempDir(), archive(t, "\x80\x04\x95"+little(uint64(len(body)))+body, "little"))
	require.NoError(t, err)
	require.Len(t, set, 5)
}
