//go:build gpu

// Package gpu_test checks a built medrel on CUDA against the CPU. Run it with `make test-gpu`.
package gpu_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/ortlib/ortlibtest"
	"github.com/medrel/medrel/trainer/trainertest"
)

var (
	device     = flag.String("device", "cuda", "the device to check; cpu tries these tests where there is no GPU")
	precisions = flag.String("precisions", "fp16,fp32", "the precisions to check")
)

func medrel(t *testing.T, stdin string, args ...string) (stdout, stderr string) {
	var out, messages strings.Builder
	cmd := exec.CommandContext(t.Context(), "../../bin/medrel", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &messages
	require.NoError(t, cmd.Run(), &messages)
	return out.String(), messages.String()
}

func parse(t *testing.T, lines string) (responses []*medrelv1.ExtractResponse) {
	for line := range strings.Lines(lines) {
		response := &medrelv1.ExtractResponse{}
		require.NoError(t, protojson.Unmarshal([]byte(line), response))
		responses = append(responses, response)
	}
	return responses
}

// probabilities has that of each mention and relation, by a name that no other's presence changes.
func probabilities(r *medrelv1.ExtractResponse) map[string]float32 {
	all := map[string]float32{}
	for _, m := range r.GetMentions() {
		all[fmt.Sprint(m.GetType(), m.GetStart(), m.GetEnd())] = m.GetProbability()
	}
	first := func(entity int32) int32 { return r.GetMentions()[r.GetEntities()[entity].GetMentions()[0]].GetStart() }
	for _, relation := range r.GetRelations() {
		all[fmt.Sprint(relation.GetType(), first(relation.GetHead()), first(relation.GetTail()))] = relation.GetProbability()
	}
	return all
}

func TestExtractionAgreesWithTheCPU(t *testing.T) {
	abstract, err := os.ReadFile("../../examples/abstract.txt")
	require.NoError(t, err)
	// Texts from one sentence to several windows, so that batches are padded.
	var texts []string
	sentences := strings.SplitAfter(strings.Repeat(strings.Join(strings.Fields(string(abstract)), " ")+" ", 4), ". ")
	for n := 1; n < len(sentences); n += 2 {
		line, err := protojson.Marshal(&medrelv1.Document{Text: strings.Join(sentences[:n], "")})
		require.NoError(t, err)
		texts = append(texts, string(line)+"\n")
	}
	extract := func(t *testing.T, copies int, device, precision string) []*medrelv1.ExtractResponse {
		began := time.Now()
		out, _ := medrel(t, strings.Repeat(strings.Join(texts, ""), copies), "extract", "--to=jsonl", "--threshold=0", "--device", device, "--precision", precision)
		t.Logf("%s, %s: %.1f documents/s, start-up included", device, precision, float64(copies*len(texts))/time.Since(began).Seconds())
		responses := parse(t, out)
		require.Len(t, responses, copies*len(texts))
		return responses
	}
	want, copies := extract(t, 1, "cpu", "fp32"), 200
	if testing.Short() {
		copies = 1
	}
	require.NotEmpty(t, want[len(want)-1].GetRelations())
	for precision := range strings.SplitSeq(*precisions, ",") {
		t.Run(precision, func(t *testing.T) {
			for i, got := range extract(t, copies, *device, precision) {
				require.InDeltaMapValues(t, probabilities(want[i%len(want)]), probabilities(got), 0.01, "document %d", i)
			}
		})
	}
}

var epochLine = regexp.MustCompile(`(?m)^epoch \d+/\d+ +loss ([\d.]+) .* (\d+) tokens/s`)

func TestTrainingAgreesWithTheCPU(t *testing.T) {
	// Dropout is off, since each device has a random generator of its own.
	recipe := trainertest.Write(t, t.TempDir(), "width: 16", "width: 16\n  dropout: 0")
	losses := func(device string) (all []float64) {
		_, log := medrel(t, "", "train", recipe, "--device", device, "--home", t.TempDir(), "--onnxruntime", ortlibtest.Path(t))
		for _, epoch := range epochLine.FindAllStringSubmatch(log, -1) {
			t.Logf("%s: loss %s, %s tokens/s", device, epoch[1], epoch[2])
			loss, err := strconv.ParseFloat(epoch[1], 64)
			require.NoError(t, err)
			all = append(all, loss)
		}
		require.NotEmpty(t, all, log)
		return all
	}
	assert.InDeltaSlice(t, losses("cpu"), losses(*device), 0.005)
}
