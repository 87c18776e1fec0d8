//go:build unix

package codegen_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/plantest"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// longBodies has one for each way to write a launch. Each takes its count of lines.
var longBodies = []struct {
	name, signature string
	body            func(n int) string
}{
	{"elementwise", "x -> out", func(n int) string { return "y = x\n" + sines(n) + "out = y" }},
	{"reduction", "x[n] -> out", func(n int) string { return "y = x\n" + sines(n) + "out = sum(y)" }},
	{"two passes", "x[n] -> out[n]", func(n int) string { return "y = x\n" + sines(n) + "out = y - max(y)" }},
	{"31 passes", "x[n] -> out[n]", func(n int) string {
		return "y = x\n" + strings.Repeat(sines(n/30-1)+"y = y - mean(y)*x\n", 30) + "out = y"
	}},
	{"sums side by side", "x[n] -> out", func(n int) string {
		return "out = 0\n" + strings.Repeat("out += sum(sin(x))\n", n)
	}},
	{"gufunc loop", "x[n] -> out[n]", func(n int) string {
		return "for i := range n {\ny = x[i]\n" + strings.Repeat("y = sin(y) + x[i]\n", n) + "out[i] = y\n}"
	}},
	{"gufunc stores", "x[n] -> out[n]", func(n int) string {
		return "out = x[::-1]\n" + strings.Repeat("out = sin(out) + x\n", n)
	}},
	{"gufunc sums", "x[n] -> out", func(n int) string {
		return "out = x[0]\n" + strings.Repeat("out = sum(sin(x[1:] + out))\n", n)
	}},
}

func sines(n int) string { return strings.Repeat("y = sin(y) + x\n", n) }

// BenchmarkCompileTime also reports the processor's time, which other work on the machine changes less.
func BenchmarkCompileTime(b *testing.B) {
	for _, long := range longBodies {
		for _, t := range []dtype.Type{dtype.Float32, dtype.Float64} {
			for _, lines := range []int{64, 500} {
				b.Run(fmt.Sprint(long.name, "/", t, "/", lines), func(b *testing.B) {
					library := openNVRTC(b)
					k, x, out := must(codegen.Parse(long.signature, long.body(lines))), array(t, 4096, 1024), array(t, 4096)
					if !strings.HasSuffix(long.signature, "] -> out") {
						out = x
					}
					call := must(plantest.New(k, codegen.Options{}, x, out))
					start := processorTime(b)
					for b.Loop() {
						must(library.Compile(must(call.Source()), "sm_90", nvrtc.Exact))
					}
					b.ReportMetric((processorTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
				})
			}
		}
	}
}

func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	noError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
