// Package difftest_test runs random programs on a device, and compares their results with those
// of an interpreter of NumPy's meaning. gpuelem may refuse a program, but never give another answer.
package difftest_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var (
	firstSeed = flag.Int("seed", 0, "the seed of the first program")
	programs  = flag.Int("programs", 0, "how many programs to generate; 0 is 300, or fewer with -short")
	shard     = flag.String("shard", "1/1", "which of how many equal parts of the programs to run")
	variants  = flag.Float64("variants", 1.5, "how many variants a program may compile, on average")
	shrunk    = flag.Int("shrink", 5, "how many failures to shrink")
	deadline  = flag.Duration("deadline", 30*time.Second, "how long a kernel may run before the test exits")
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

// seeds returns those that the flags ask for.
func seeds(t *testing.T) <-chan int {
	t.Helper()
	var part, parts int
	if _, err := fmt.Sscanf(*shard, "%d/%d", &part, &parts); err != nil || part < 1 || part > parts {
		t.Fatalf("-shard is %q: write one of 1/4 to 4/4, for four processes", *shard)
	}
	count := *programs
	if count == 0 {
		count = fixture.SampleSize(50+only(!testing.Short(), 250), 15)
	}
	queue := make(chan int, count)
	for i := count * (part - 1) / parts; i < count*part/parts; i++ {
		queue <- *firstSeed + i
	}
	close(queue)
	return queue
}

func TestProgramsAgreeWithInterpreter(t *testing.T) {
	queue, results := seeds(t), newTally()
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		stream, err := dev.NewStream()
		fixture.NoError(t, err)
		defer stream.Close()
		workers.Go(func() {
			for seed := range queue {
				o := try(stream, seed)
				if failures := results.add(o); o.failure != nil {
					report(t, stream, *o.failure, failures <= *shrunk)
				}
			}
		})
	}
	workers.Wait()
	t.Log(results)
	results.check(t)
}

// failure is a call on which gpuelem and the interpreter disagree.
type failure struct {
	program
	call
	*disagreement
}

// outcome is what became of a seed.
type outcome struct {
	seed      int
	answers   int // calls that gave the right values
	faults    int // calls that rightly gave an error
	variants  int
	undecided []error
	refusal   *elemwise.KernelError
	failure   *failure
}

// try makes those of a seed's calls that its first few variants serve.
func try(on elemwise.Place, seed int) outcome {
	p, o, sources := generate(seed), outcome{seed: seed}, map[string]bool{}
	kernel, err := elemwise.NewKernel(p.signature(), p.text())
	if o.refusal = refusal(err); o.refusal != nil {
		return o
	}
	most := int(*variants + rand.New(rand.NewPCG(uint64(seed), 2)).Float64())
	for _, c := range callsOf(seed) {
		t := trial{p, c, kernel}
		// A call that has no source fails before it is compiled, which check will judge.
		source, _ := t.source()
		isNew := source != "" && !sources[source]
		if isNew && o.variants == most {
			continue
		}
		want, err := expect(p, c)
		if err != nil {
			o.undecided = append(o.undecided, err)
			continue
		}
		sources[source], o.variants = true, o.variants+only(isNew, 1)
		err = t.check(on, want)
		if found, ok := errors.AsType[*disagreement](err); ok {
			o.failure = &failure{p, c, found}
			break
		}
		if o.refusal = refusal(err); o.refusal != nil {
			break
		}
		if want.fault == "" {
			o.answers++
		} else {
			o.faults++
		}
	}
	return o
}

func report(t *testing.T, on elemwise.Place, f failure, shrinks bool) {
	t.Helper()
	// Said first, since a smaller program may hang or crash.
	t.Errorf("%s, with -seed %d -programs 1, in the call %+v of\n%s", f.kind, f.seed, f.call, f.program)
	if shrinks {
		f = shrink(on, f)
		t.Logf("seed %d shrinks to\n%s\n%s", f.seed, commandLine(f.program, f.call), f.Error())
	}
}
