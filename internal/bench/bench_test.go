package bench

import (
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/workload"
)

func TestRates(t *testing.T) {
	copying, call := Timing{Microseconds: 1000, Bytes: 3e9}, Timing{Microseconds: 250, Bytes: 6e8}
	if rate, floor := call.GBps(), call.Floor(copying); rate != 2400 || floor != 200 {
		t.Errorf("%v GB/s and a floor of %v µs, want 2400 and 200", rate, floor)
	}
}

func TestCallCountsEachArrayOnce(t *testing.T) {
	dev, err := elemwise.Open("auto")
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	}()

	for want, operands := range map[int]map[string]string{
		3 * 4096:    {"a": "float32[1024]", "b": "float32[1024]"},
		2 * 4096:    {"a": "float32[1024]", "b": "a", "out": "a"},
		2*4096 + 16: {"x": "float32[1028]", "a": "x[4:]", "b": "x[:-4]"},
	} {
		job, err := workload.Check(kernelfile.Entry{Definition: kernelfile.Definition{Body: "out = a + b"}, Operands: operands})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := New(dev).Call(job); err != nil || got.Bytes != want {
			t.Errorf("%v: %d bytes, %v; want %d", operands, got.Bytes, err, want)
		}
	}
}
