package bench

import (
	"testing"

	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

type texts = map[string]string

var noError = fixture.NoError

func open(t *testing.T) *Bench {
	t.Helper()
	b := New(devicetest.Open(t))
	t.Cleanup(func() { noError(t, b.Close()) })
	return b
}

func entry(args, body string, operands texts) kernelfile.Entry {
	return kernelfile.Entry{Definition: kernelfile.Definition{Args: args, Body: body}, Operands: operands}
}

func job(t *testing.T, e kernelfile.Entry) workload.Job {
	t.Helper()
	j, err := workload.Check(e)
	noError(t, err)
	return j
}

func TestRates(t *testing.T) {
	copying, call := Timing{Microseconds: 1000, Bytes: 3e9}, Timing{Microseconds: 250, Bytes: 6e8}
	if rate, floor := call.GBps(), call.Floor(copying); rate != 2400 || floor != 200 {
		t.Errorf("%v GB/s and a floor of %v µs, want 2400 and 200", rate, floor)
	}
}

func TestCallCountsEachArrayOnce(t *testing.T) {
	b := open(t)
	for want, operands := range map[int]texts{
		3 * 4096:    {"a": "float32[1024]", "b": "float32[1024]"},
		2 * 4096:    {"a": "float32[1024]", "b": "a", "out": "a"},
		2*4096 + 16: {"x": "float32[1028]", "a": "x[4:]", "b": "x[:-4]"},
		4 * 4096:    {"a": "float32[1024]", "b": "a", "out": "float32[3072][::3]"},
	} {
		if got, err := b.Call(job(t, entry("", "out = a + b", operands))); err != nil || got.Bytes != want {
			t.Errorf("%v: %d bytes, %v; want %d", operands, got.Bytes, err, want)
		}
	}
}
