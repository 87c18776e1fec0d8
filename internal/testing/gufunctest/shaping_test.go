package gufunctest_test

import (
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// shaping is what testdata/shaping.py writes.
type shaping struct {
	Kernels      []kernel
	Whole, Ready map[string]answer
}

func loadShaping(t *testing.T) shaping {
	t.Helper()
	return fixture.LoadFile[shaping](t, "testdata/shaping.json.gz")
}

func TestShapingAgreesWithNumPy(t *testing.T) {
	t.Parallel()
	for _, k := range fixture.Sample(3, loadShaping(t).Kernels) {
		t.Run(k.Name, func(t *testing.T) {
			t.Parallel()
			parsed := newKernel(t, k.Signature, k.Body)
			for _, c := range k.Calls {
				t.Run(c.Name, func(t *testing.T) { c.check(t, parsed, elemwise.Generic()) })
			}
			if !isThinned() {
				t.Run("tuned", func(t *testing.T) { k.Calls[0].check(t, parsed) })
			}
		})
	}
}

func TestShapingErrors(t *testing.T) {
	t.Parallel()
	var all strings.Builder
	for line := range strings.Lines(`concatenate((x, a))
concatenate((x, s))
concatenate(x)
concatenate([])
concatenate((a, a.T))
concatenate((a, a), axis=2)
stack((x, x[1:]))
stack((zeros(2), zeros(3)))
x.reshape(-1, 2)
x.reshape(-1, -1)
a.reshape(4, 2)
a.reshape(h//2, 2, w)
x[:0].reshape(0, -1)
reshape(x)
transpose(a, (0, 0))
transpose(a, 0)
moveaxis(a, (0, 1), 0)
squeeze(a, 0)
expand_dims(a, (0, 1, 2, 3, 4, 5, 6))
broadcast_to(a, w)
broadcast_to(x, (2, 4))
roll(x, 0.5)
roll(a, (1, 2, 3), axis=(0, 1))
roll(x, axis=0)
pad(x, -1)
pad(x, 1, mode='mean')
pad(x, 1, mode=edge)
pad(x, 1, 'edge', constant_values=1)
pad(x[:0], 1, 'edge')
pad(a, (1, 2, 3))
pad(s, 1)
tile(x, -1)
tile(x, 2**45)
repeat(x, arange(n))
diff(x, n)
diag(a[None])
diagonal(a, 0, 1, -1)
sliding_window_view(x, 6)
sliding_window_view(a, 2)
take_along_axis(a, x, 1)
take_along_axis(x, x*s, 0)
arange(0, n, 0)
arange(0, n, 0.5)
linspace(0, 1, 5, s)
split(x, n)
stack(split(x, 2))
x.view(int16)
x.astype(real)
x.dtype
a.shape[1:]
0; p, q = x
0; p, q, r = a.shape
0; p, q = s`) {
		body := "out = " + strings.TrimSpace(line)
		if !strings.Contains(body, ";") {
			body = "out = sum(" + strings.TrimSpace(line) + ")"
		}
		k, err := elemwise.NewKernel("x[n], a[h,w], s -> out", body)
		if err == nil {
			_, err = k.Call(counting(5), counting(3, 4), 1.5)
		}
		if err == nil {
			t.Fatalf("%s is not refused", body)
		}
		all.WriteString(err.Error() + "\n\n")
	}
	fixture.Golden(t, "testdata/shaping_errors.txt", all.String())
}

// The host cannot check what only some cores reach. The device then faults, and must stay inside the arrays.
func TestShapesThatOnlyTheDeviceChecks(t *testing.T) {
	t.Parallel()
	k := newKernel(t, "x[n], y[m], int32 which -> out", `
		if which == 0 { out = sum(x.reshape(m, 1000)) }
		else if which == 1 { out = sum(stack((x, y))) }
		else if which == 2 { out = sum(pad(y[3:], 1000, 'edge')) }
		else if which == 3 { out = outer(x, y).ravel()[which*1000] }
		else { out = sum(x.reshape(which, -1)[-1]) }`)
	call := func(which int32) *elemwise.Array {
		return must(k.Call(counting(5000), counting(3), []int32{which}, elemwise.Generic()))
	}
	for _, which := range []int32{0, 1, 2, 7} {
		wantError(t, call(which).Wait(t.Context()), elemwise.ErrFault, "^")
	}
	noError(t, call(3).Wait(t.Context()))
	noError(t, call(8).Wait(t.Context()))
}

func TestAnyValueHasAstypeAndView(t *testing.T) {
	t.Parallel()
	k := newKernel(t, "x, y -> out", "out = (x.view(int32) >> 23).astype(y.dtype) + y")
	wantElements(t, must(k.Call([]float32{1, 4}, []int16{-127, -127}, elemwise.On(dev))), int16(0), 2)
}
