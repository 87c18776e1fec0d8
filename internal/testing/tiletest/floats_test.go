package tiletest_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

func TestDivisionByACoresNumberIsExact(t *testing.T) {
	t.Parallel()
	const tiny = math.SmallestNonzeroFloat32
	random, inf := rand.New(rand.NewPCG(1, 2)), float32(math.Inf(1))
	special := []float32{0, inf, float32(math.NaN()), tiny, 3 * tiny, 0x1p-127, 0x1p-126, math.MaxFloat32, 1, 1 - 0x1p-24, 2 - 0x1p-23, 3}
	for _, x := range special {
		special = append(special, -x)
	}
	divisors, dividends := append([]float32{}, special...), append([]float32{}, special...)
	// An odd multiple of half an even divisor has a quotient midway between two denormals.
	for i := range 256 {
		divisors = append(divisors, float32(2*i+2), math.Float32frombits(random.Uint32()))
	}
	for i := range 2048 {
		dividends = append(dividends, float32(i)*tiny, math.Float32frombits(random.Uint32()))
	}

	dev, k := open(t), elemwise.MustKernel("x[n], d -> y[n], top", "y = x / d; top = max(x)")
	x := must(elemwise.FromSlice(dev.Device, dividends)).BroadcastTo(len(divisors), len(dividends))
	d := must(elemwise.FromSlice(dev.Device, divisors))
	if !strings.Contains(must(k.Source(x, d)), "divide_by_common(") {
		t.Fatal("the source does not share the divisor")
	}
	var want []float64
	for _, d := range divisors {
		for _, x := range dividends {
			want = append(want, float64(x/d))
		}
	}
	if diff := difference(dtype.Float32, want, must(must(k.CallAll(x, d, elemwise.OrderC))[0].Bytes())); diff != "" {
		t.Errorf("in rows of %d, the quotients differ %s", len(dividends), diff)
	}
}

func TestEveryRunGivesTheSameBits(t *testing.T) {
	t.Parallel()
	sum := elemwise.MustKernel("x[n] -> out", "out = sum(x)")
	for name, c := range map[string]struct {
		kernel  *elemwise.Kernel
		shape   []int
		axis    int
		variant variant
	}{
		"chunked":   {sum, []int{9001, 67}, 0, chunked},
		"look-back": {cumsum.kernel, []int{9001, 67}, 0, lookBack},
		"smem":      {twoPasses.kernel, []int{5, 120_000}, 1, smemRows},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dev, random, runs := open(t), rand.New(rand.NewPCG(1, 2)), 100
			if isThinned() {
				runs = 3
			}
			values := make([]float32, c.shape[0]*c.shape[1])
			for i := range values {
				values[i] = float32(random.NormFloat64())
			}
			x := must(elemwise.FromSlice(dev.Device, values, c.shape...))
			var first []byte
			for run := range runs {
				out := must(c.kernel.Call(x, elemwise.Axis(c.axis)))
				dev.wantVariant(t, c.variant)
				if got := must(out.Bytes()); run == 0 {
					first = got
				} else if !bytes.Equal(got, first) {
					t.Fatalf("run %d differs from the first", run)
				}
				noError(t, out.Close())
			}
		})
	}
}
