package gufunctest_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// walks has bodies whose threads each walk along a row, with the same in Go. y is updated in place.
func walks[T uint8 | int16 | int32]() map[string]func(x, y []T) {
	return map[string]func(x, y []T){
		"for i := 2; i < n - 1; i++ { y[i] = 3*y[i-2] + x[i+1] - x[i-1] }": func(x, y []T) {
			for i := 2; i < len(x)-1; i++ {
				y[i] = 3*y[i-2] + x[i+1] - x[i-1]
			}
		},
		"for i := n - 4; i >= 1; i-- { y[i] += y[i+3] - y[i-1] + x[n-1-i] }": func(x, y []T) {
			for i := len(x) - 4; i >= 1; i-- {
				y[i] += y[i+3] - y[i-1] + x[len(x)-1-i]
			}
		},
		"for i := n - 3; i >= 0; i-- { y[i] = y[i+2] + x[i] }": func(x, y []T) {
			for i := len(x) - 3; i >= 0; i-- {
				y[i] = y[i+2] + x[i]
			}
		},
		"for i := 3; i < n; i++ { y[i] = y[i-3] - y[i-1] + x[i] }": func(x, y []T) {
			for i := 3; i < len(x); i++ {
				y[i] = y[i-3] - y[i-1] + x[i]
			}
		},
		"s = x[0]; for i := range n { s += x[i]; y[n-1-i] = s }": func(x, y []T) {
			s := x[0]
			for i := range x {
				s += x[i]
				y[len(x)-1-i] = s
			}
		},
		"s = x[0]; for i := -5; i < n + 5; i++ { if i < 0 or i >= n { continue }; s += x[i]; if s & 1 { y[i] = s } }": func(x, y []T) {
			s := x[0]
			for i := range x {
				if s += x[i]; s&1 != 0 {
					y[i] = s
				}
			}
		},
	}
}

func TestWalksAgreeWithGoAtEveryAlignment(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*testing.T){"uint8": checkWalks[uint8], "int16": checkWalks[int16], "int32": checkWalks[int32]} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func checkWalks[T uint8 | int16 | int32](t *testing.T) {
	t.Helper()
	for body, walk := range fixture.SampleMap(1, walks[T]()) {
		k, r := newKernel(t, "x[n], y[n] -> y[n]", body), rand.New(rand.NewPCG(5, 6))
		for range fixture.SampleSize(25, 5) {
			rows, n := 33+r.IntN(40), 65+r.IntN(400)
			operand := func() (host []T, first, pitch int, array *elemwise.Array) {
				first, pitch = r.IntN(130), n+r.IntN(3)*(128-n%128)+r.IntN(2)
				for range first + rows*pitch {
					host = append(host, T(r.Uint32()))
				}
				return host, first, pitch, must(elemwise.FromSlice(dev, host, len(host)))
			}
			view := func(a *elemwise.Array, first, pitch int) *elemwise.Array {
				return a.Slice(strconv.Itoa(first)+":").Reshape(rows, pitch).Slice(":, :" + strconv.Itoa(n))
			}
			x, xFirst, xPitch, xs := operand()
			y, yFirst, yPitch, ys := operand()
			args := []any{view(xs, xFirst, xPitch), view(ys, yFirst, yPitch)}
			if !strings.Contains(must(k.Source(args...)), "Window<") {
				t.Fatalf("%s has no windows on %d rows of %d", body, rows, n)
			}
			noError(t, k.Run(args...))
			want := slices.Clone(y)
			for row := range rows {
				walk(x[xFirst+row*xPitch:][:n], want[yFirst+row*yPitch:][:n])
			}
			if diff := cmp.Diff(want, elements[T](t, ys)); diff != "" {
				t.Fatalf("%s on %d rows of %d, from %d and %d apart (-Go +got):\n%s", body, rows, n, yFirst, yPitch, diff)
			}
		}
	}
}
