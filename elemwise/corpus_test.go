package elemwise_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/internal/testing/tracedriver"
	"github.com/gpuelem/gpuelem/internal/tools/sweep"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

var (
	corpusDir   = flag.String("corpus", "", "write the sources and launches of every sweep, bench and golden case to this `folder`")
	corpusFiles = flag.String("corpus-files", "", "add the kernel files that match this `pattern` to the corpus")
)

const goldenKernels = "../codegen/testdata/golden/kernels.toml"

// TestLaunches keeps the grids and parameters of the golden kernels on record. With -corpus it also
// writes those of many more calls, so that `diff -r` shows what a change does to the GPU's work.
func TestLaunches(t *testing.T) {
	golden := must(kernelfile.Load(goldenKernels)).Entries
	launches, _ := traceAll(t, golden)
	fixture.Golden(t, "testdata/launches.txt", launches)
	if *corpusDir == "" {
		return
	}

	groups := map[string][]kernelfile.Entry{"golden": golden}
	for _, pattern := range []string{"../testdata/bench/*.toml", *corpusFiles} {
		for _, path := range must(filepath.Glob(pattern)) {
			groups[strings.TrimSuffix(filepath.Base(path), ".toml")] = must(kernelfile.Load(path)).Entries
		}
	}
	for seed, bytes := range []int{sweep.FullBytes, sweep.FullBytes, 4 << 20, sweep.TinyBytes} {
		name := fmt.Sprint("sweep", seed)
		for _, c := range must(sweep.Generate(uint64(seed), bytes)) {
			groups[name] = append(groups[name], c.Entry)
		}
	}
	for name, entries := range groups {
		launches, files := traceAll(t, entries)
		files["launches.txt"] = launches
		dir := filepath.Join(*corpusDir, name)
		fixture.NoError(t, os.MkdirAll(dir, 0o755))
		for file, text := range files {
			fixture.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644))
		}
	}
}

// traceAll returns what the driver is asked to do for some entries, and each source by a file name.
func traceAll(t *testing.T, entries []kernelfile.Entry) (launches string, sources map[string]string) {
	t.Helper()
	var log strings.Builder
	sources = map[string]string{}
	for _, e := range entries {
		fmt.Fprintf(&log, "== %s\n", e.Name)
		device := tracedriver.New(&log)
		dev := must(elemwise.OpenWith(device, tracedriver.Compiler{}, elemwise.WithCacheDir("")))
		job := must(workload.Check(e))
		var used []*elemwise.Array
		// The second call has new addresses, and reuses the plan of the first.
		for _, options := range [][]any{nil, nil, {elemwise.Generic()}} {
			arrays, err := callOnEmpty(dev, job, options)
			if err != nil {
				fmt.Fprintln(&log, "error:", err)
			}
			used = append(used, arrays...)
		}
		fixture.NoError(t, dev.Close())
		runtime.KeepAlive(used) // or the collector would decide which addresses come again
		for i, source := range device.Launched {
			sources[fmt.Sprintf("%s.%d.cu", e.Name, i+1)] = source
		}
	}
	return log.String(), sources
}

// callOnEmpty makes a job's call on new arrays, and returns all of them.
func callOnEmpty(dev *elemwise.Device, job workload.Job, options []any) ([]*elemwise.Array, error) {
	operands, err := job.LoadEmpty(dev)
	if err != nil {
		return nil, err
	}
	results, err := job.Kernel.CallAll(append(operands.Args(), options...)...)
	return append(results, operands.Arrays()...), err
}
