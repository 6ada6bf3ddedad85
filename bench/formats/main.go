// Command formats times every reader and writer on a small and a large file, and
// fails if one is under the floor. It counts CPU time, the collector's included,
// so that other work on the machine matters little.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

// floor is the least speed, in MB a second.
const floor = 20

// A job reads or writes one file, and returns its size.
type job func() (int, error)

func main() {
	only := flag.String("only", "", "time only the rows whose name has this in it")
	least := flag.Duration("time", 500*time.Millisecond, "the CPU time for each figure")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	if err := run(*only, *least); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(only string, least time.Duration) error {
	type row struct {
		name string
		job  func(size) (job, error)
	}
	var (
		rows []row
		slow []string
	)
	for _, in := range inputs {
		rows = append(rows, row{"read " + in.name, in.reading})
	}
	for _, format := range formats.OutputFormats() {
		rows = append(rows, row{"write " + format, func(s size) (job, error) { return writing(format, s), nil }})
	}
	fmt.Println("| | Small, kB | MB/s | Large, MB | MB/s |\n| --- | --- | --- | --- | --- |")
	for _, r := range rows {
		if !strings.Contains(r.name, only) {
			continue
		}
		fmt.Printf("| %s |", r.name)
		for i, s := range []size{small, large} {
			work, err := r.job(s)
			if err != nil {
				return err
			}
			length, speed, err := measure(work, least)
			if err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
			if fmt.Printf(" %.1f | %.0f |", float64(length)/[]float64{1e3, 1e6}[i], speed); speed < floor {
				slow = append(slow, r.name)
			}
		}
		fmt.Println()
	}
	if slow != nil {
		return fmt.Errorf("under %d MB a second: %s", floor, strings.Join(slow, ", "))
	}
	return nil
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func measure(work job, least time.Duration) (length int, speed float64, err error) {
	runtime.GC()
	total, start := 0, cpuTime()
	for cpuTime()-start < least {
		if length, err = work(); err != nil {
			return 0, 0, err
		}
		total += length
	}
	return length, float64(total) / 1e6 / (cpuTime() - start).Seconds(), nil
}

// reading includes telling the format by the content.
func (in input) reading(s size) (job, error) {
	doc, count := s.documents(in.name)
	file, err := in.file(doc, count)
	return func() (int, error) {
		read := 0
		for got, err := range formats.ReadUpload(file) {
			if err != nil {
				return 0, err
			}
			if len(got.GetText()) >= len(doc.GetText())-1 {
				read++
			}
		}
		if read != count {
			return 0, fmt.Errorf("%d of %d documents were read whole", read, count)
		}
		return len(file.GetContent()) + len(file.GetAnnotations()), nil
	}, err
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func writing(format string, s size) job {
	doc, count := s.documents(format)
	result := resultOf(doc)
	return func() (int, error) {
		var written counter
		err := write(&written, format, doc, result, count)
		return int(written), err
	}
}

func write(to io.Writer, format string, doc *medrelv1.Document, result *medrelv1.ExtractResponse, count int) error {
	w, err := formats.NewWriter(to, format)
	for i := 0; i < count && err == nil; i++ {
		err = w.Write(doc, result)
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// written makes an input of what medrel itself writes.
func written(format string) func(*medrelv1.Document, int) (*medrelv1.InputFile, error) {
	return func(doc *medrelv1.Document, count int) (*medrelv1.InputFile, error) {
		var file bytes.Buffer
		err := write(&file, format, doc, nil, count)
		if format == "brat" {
			return &medrelv1.InputFile{Content: []byte(doc.GetText()), Annotations: file.Bytes()}, err
		}
		return &medrelv1.InputFile{Content: file.Bytes()}, err
	}
}
