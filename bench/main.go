// Command bench times a built medrel as its users call it: through the command
// line and through gRPC, and beside peers in Python. Run it with `make bench` or
// `make compare` on an otherwise idle machine.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/formats"
)

// bench is what to measure, and on what.
type bench struct {
	binary, model, corpus, python          string
	rounds, documents                      int
	separate, everyInterface, everyCommand bool
	longTexts, models, compared            []string
	// env is added to the environment of each medrel.
	env []string
}

func main() {
	var b bench
	list := func(to *[]string) func(string) error {
		return func(values string) error {
			*to = append(*to, strings.Split(values, ",")...)
			return nil
		}
	}
	flag.StringVar(&b.binary, "medrel", "bin/medrel", "the binary to time")
	flag.StringVar(&b.model, "model", "cdr", "the model to run")
	flag.StringVar(&b.corpus, "corpus", "", "a PubTator file, such as BC5CDR's test set, to time extraction on")
	flag.IntVar(&b.documents, "documents", 0, "how many of its documents to use (default: all, but 20 for -models, 48 for -compare and 10,000 for -wide and -commands)")
	flag.IntVar(&b.rounds, "rounds", 3, "how many runs each rate is the median of")
	flag.BoolVar(&b.separate, "separate", false, "time only the corpus through separate processes, against one process")
	flag.BoolVar(&b.everyInterface, "wide", false, "time the -models through every interface, on texts of every size")
	flag.BoolVar(&b.everyCommand, "commands", false, "time the commands besides extract, on one document and on many")
	flag.Func("long", "files of abstracts to make long texts of, with 1,000,000 characters in all", list(&b.longTexts))
	flag.Func("models", "time only these models, of any family, side by side; with -compare, beside the peers", list(&b.models))
	flag.Func("compare", "compare with the Python peers in any of: "+strings.Join(slices.Sorted(maps.Keys(comparisons)), ", "), list(&b.compared))
	flag.StringVar(&b.python, "python", "python3", "a Python that has "+peersFolder+"/requirements.txt")
	recipe := flag.String("recipe", "", "a recipe to time the first epoch of")
	data := flag.String("data", "", "the folder of that recipe's corpus")
	flag.Parse()
	if b.corpus == "" && *recipe == "" && b.longTexts == nil || b.rounds < 1 || b.documents < 0 {
		fmt.Fprintln(os.Stderr, "usage: make bench BENCH='-corpus FILE -recipe FILE -data DIR'")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := b.run(*recipe, *data); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b bench) run(recipe, data string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	fmt.Printf("%d cores\n", runtime.GOMAXPROCS(0))
	if b.corpus != "" {
		if err := b.onCorpus(ctx); err != nil {
			return err
		}
	}
	if b.longTexts != nil {
		if err := b.long(ctx, b.longTexts); err != nil {
			return err
		}
	}
	if recipe != "" {
		return b.training(ctx, recipe, data)
	}
	return nil
}

func (b bench) onCorpus(ctx context.Context) error {
	all, err := formats.ReadFile(b.corpus, formats.ReadOptions{})
	if err != nil {
		return err
	}
	first := func(usually int) []*medrelv1.Document { return all[:min(len(all), cmp.Or(b.documents, usually))] }
	switch {
	case len(all) == 0:
		return fmt.Errorf("%s has no documents", b.corpus)
	case b.compared != nil:
		return b.compare(ctx, first(48))
	case b.everyCommand:
		return b.commands(ctx, all)
	case b.everyInterface && b.models != nil:
		return b.wide(ctx, all)
	case b.models != nil:
		return b.families(ctx, first(20))
	case b.separate:
		return b.processes(ctx, first(len(all)))
	}
	if err := b.commandLine(ctx, first(len(all))); err != nil {
		return err
	}
	return b.grpc(ctx, first(len(all)))
}

func row(what, format string, args ...any) {
	fmt.Printf("%-50s%s\n", what, fmt.Sprintf(format, args...))
}

// timings are in ascending order.
type timings []time.Duration

func repeat(n int, work func(i int) error) (timings, error) {
	took := make(timings, n)
	for i := range took {
		began := time.Now()
		if err := work(i); err != nil {
			return nil, err
		}
		took[i] = time.Since(began)
	}
	slices.Sort(took)
	return took, nil
}

func (t timings) percentile(p int) time.Duration { return t[len(t)*p/100] }

func (t timings) rate(documents int) string {
	return fmt.Sprintf("%.1f documents/s", float64(documents)/t.percentile(50).Seconds())
}

func (t timings) latency() string {
	return fmt.Sprintf("median %.1f ms, 95th percentile %.1f ms", t.percentile(50).Seconds()*1e3, t.percentile(95).Seconds()*1e3)
}

// peakMemory is that of a process that has ended.
func peakMemory(cmd *exec.Cmd) string {
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	if runtime.GOOS == "darwin" {
		return fmt.Sprintf("%d MB", usage.Maxrss/1e6)
	}
	return fmt.Sprintf("%d MB", usage.Maxrss*1024/1e6)
}

func (b bench) command(ctx context.Context, stdin string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.binary, args...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), append(os.Environ(), b.env...)
	return cmd
}
