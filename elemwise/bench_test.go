package elemwise_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/driver"
)

var mul = elemwise.MustKernel("", "out = a*b")

func randomFloats(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = rand.Float32()
	}
	return values
}

// benchDevice returns a device that is not in the tests' strict mode.
func benchDevice(b *testing.B) *elemwise.Device {
	b.Helper()
	driver.Strict.Store(false)
	defer driver.Strict.Store(true)
	return open(b, elemwise.WithCacheDir(b.TempDir()))
}

func benchArrays(b *testing.B, n int) (x, y, out *elemwise.Array) {
	b.Helper()
	d := benchDevice(b)
	x, y = must(elemwise.FromSlice(d, randomFloats(n))), must(elemwise.FromSlice(d, randomFloats(n)))
	return x, y, must(mul.Call(x, y))
}

func benchmarkRun(b *testing.B, n int) {
	b.Helper()
	x, y, out := benchArrays(b, n)
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		if err := mul.Run(x, y, out); err != nil {
			b.Fatal(err)
		}
	}
	noError(b, out.Wait(b.Context()))
}

// BenchmarkSmallRun is to be read beside testdata/bench/bare_launch.cu.
func BenchmarkSmallRun(b *testing.B) { benchmarkRun(b, 1024) }

// BenchmarkSmallRunOnNewShapes plans every call afresh, as no two in a row have one shape.
func BenchmarkSmallRunOnNewShapes(b *testing.B) {
	x, y, out := benchArrays(b, 1024)
	operands := [2][]any{{x, y, out}, {x.Slice(":512"), y.Slice(":512"), out.Slice(":512")}}
	b.ReportAllocs()
	b.ResetTimer()
	for i := range b.N {
		if err := mul.Run(operands[i%2]...); err != nil {
			b.Fatal(err)
		}
	}
	noError(b, out.Wait(b.Context()))
}

func BenchmarkSmallCall(b *testing.B) {
	x, y, out := benchArrays(b, 1024)
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		if err := must(mul.Call(x, y)).Close(); err != nil {
			b.Fatal(err)
		}
	}
	noError(b, out.Wait(b.Context()))
}

func BenchmarkSmallReduction(b *testing.B) {
	x, _, out := benchArrays(b, 1024)
	x = x.Reshape(32, 32)
	must(ufunc.Sum.Call(x, elemwise.Axis(1)))
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		if err := must(ufunc.Sum.Call(x, elemwise.Axis(1))).Close(); err != nil {
			b.Fatal(err)
		}
	}
	noError(b, out.Wait(b.Context()))
}

// BenchmarkFirstCall takes a kernel that no cache has from its text to its result on the host.
func BenchmarkFirstCall(b *testing.B) {
	x, y, _ := benchArrays(b, 1024)
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		k := elemwise.MustKernel("T a, T b -> T out", fmt.Sprint("out = a*b + ", rand.IntN(1<<24)))
		must(elemwise.ToSlice[float32](must(k.Call(x, y))))
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms")
}

// BenchmarkSecondWarm finds a file's entries among 20,000 others.
func BenchmarkSecondWarm(b *testing.B) {
	dir := b.TempDir()
	for i := range 20000 {
		noError(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%064x.gpukernel", i)), make([]byte, 8<<10), 0o600))
	}
	warm := func() elemwise.WarmReport {
		return must(elemwise.MustKernelFile([]byte(mixFile)).Warm(b.Context(), elemwise.WarmConfig{Archs: []string{arch()}}, elemwise.WithCacheDir(dir)))
	}
	entries := warm().Compiled
	for b.Loop() {
		warm()
	}
	b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*entries), "ms/entry")
}

// BenchmarkLargeRun is to be read, on the CPU device, beside BenchmarkLargeGoLoop.
func BenchmarkLargeRun(b *testing.B) { benchmarkRun(b, 1<<24) }

func BenchmarkLargeGoLoop(b *testing.B) {
	x, y, out := randomFloats(1<<24), randomFloats(1<<24), randomFloats(1<<24)
	loop := func(x, y, out []float32) {
		for i := range out {
			out[i] = x[i] * y[i]
		}
	}
	for b.Loop() {
		loop(x, y, out)
	}
}

// BenchmarkAt adds 2^24 float32 at random indices, into targets of several sizes.
func BenchmarkAt(b *testing.B) {
	const n = 1 << 24
	values, _, _ := benchArrays(b, n)
	for _, places := range []int{1, 1 << 8, 1 << 16, 1 << 24} {
		b.Run(fmt.Sprint(places), func(b *testing.B) {
			picks := make([]int32, n)
			for i := range picks {
				picks[i] = int32(rand.IntN(places))
			}
			target, indices := must(elemwise.Zeros(values.Device(), values.DType(), places)), must(elemwise.FromSlice(values.Device(), picks))
			noError(b, errors.Join(ufunc.Add.At(target, indices, values), target.Wait(b.Context())))
			for b.Loop() {
				noError(b, errors.Join(ufunc.Add.At(target, indices, values), target.Wait(b.Context())))
			}
		})
	}
}
