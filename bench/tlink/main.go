// Command tlink times `medrel score tlink` on one large made-up document, from the
// start of the process to its end: go run ./bench/tlink -medrel bin/medrel
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/medrel/medrel/internal/temporal"
)

func main() {
	binary := flag.String("medrel", "bin/medrel", "the binary to time")
	flag.Parse()
	if err := run(*binary); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(binary string) error {
	folder, err := os.MkdirTemp("", "medrel-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	gold, predicted := filepath.Join(folder, "gold.xml"), filepath.Join(folder, "predicted.xml")
	fmt.Println("events\tlinks\treach\tmetric\tseconds\tCPU s\tpeak MB")
	for _, events := range []int{2_000, 20_000} {
		for _, reach := range []int{20, events} {
			if err := os.WriteFile(gold, document(events, reach, 0, 1), 0o600); err != nil {
				return err
			}
			if err := os.WriteFile(predicted, document(events, reach, 0.2, 2), 0o600); err != nil {
				return err
			}
			for _, metric := range []string{"tempeval", "oo", "oc", "cc"} {
				cmd := exec.CommandContext(context.Background(), binary, "score", "tlink", gold, predicted, "--metric", metric)
				cmd.Env, cmd.Stderr = append(os.Environ(), "MEDREL_HOME="+folder), os.Stderr
				start := time.Now()
				if err := cmd.Run(); err != nil {
					return err
				}
				state := cmd.ProcessState
				fmt.Printf("%d\t%d\t%d\t%s\t%.2f\t%.2f\t%d\n", events, 5*events, reach, metric,
					time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakBytes(state)/1e6)
			}
		}
	}
	return nil
}

func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak * 1024
}

// document is an i2b2 file with five links an event, in random order, each to an
// event at most reach further on. Events happen in threes, in the order of the
// text, except that a share of the links get their label at random.
func document(events, reach int, noise float64, seed uint64) []byte {
	const word = "pain "
	rng := rand.New(rand.NewPCG(seed, 0))
	var xml bytes.Buffer
	fmt.Fprintf(&xml, "<ClinicalNarrativeTemporalAnnotation>\n<TEXT><![CDATA[%s]]></TEXT>\n<TAGS>\n", strings.Repeat(word, events))
	for i := range events {
		fmt.Fprintf(&xml, "<EVENT id=\"E%d\" start=\"%d\" end=\"%d\" text=\"pain\" />\n", i, i*len(word), (i+1)*len(word)-1)
	}
	for i := range 5 * events {
		from := rng.IntN(events - 1)
		to, relation := from+1+rng.IntN(min(reach, events-1-from)), temporal.Before
		if rng.Float64() < noise {
			relation += temporal.Relation(rng.IntN(3))
		} else if from/3 == to/3 {
			relation = temporal.Overlap
		}
		fmt.Fprintf(&xml, "<TLINK id=\"TL%d\" fromID=\"E%d\" toID=\"E%d\" type=\"%s\" />\n", i, from, to, relation)
	}
	xml.WriteString("</TAGS>\n</ClinicalNarrativeTemporalAnnotation>\n")
	return xml.Bytes()
}
