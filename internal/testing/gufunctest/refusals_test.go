package gufunctest_test

import (
	"errors"
	"testing"

	"github.com/gpuelem/gpuelem/elemwise"
)

func TestBadCallsAreRefused(t *testing.T) {
	t.Parallel()
	type text struct{ signature, body string }
	var (
		matmul = text{"(m,n),(n,p)->(m,p); a, b -> c", "c = a @ b"}
		trace  = text{"a[n,n] -> out", "out = 0; for i := range n { out += a[i,i] }"}
		norm   = text{"v[3] -> out", "out = v @ v"}
		diff   = text{"x[n] -> y[m]", "y = x[1:] - x[:-1]"}
		halves = text{"x[n] -> y[m], z[m]", "y = x[::2]; z = x[1::2]"}
		peaks  = text{"a[m,n] -> y[m]", "y = a.max(axis=1)"}
		total  = text{"(m,n)->(); int32 a -> int32 out; float32 a -> float32 out", "out = a.sum()"}
	)
	a, b, shared := counting(6, 2, 4), counting(6, 4, 5), blank(3)
	for _, c := range []struct {
		name string
		text
		args []any
		kind error
	}{
		{"core sizes differ", matmul, []any{a, counting(6, 3, 5)}, elemwise.ErrShape},
		{"a core size of 1 does not broadcast", matmul, []any{a, counting(6, 1, 5)}, elemwise.ErrShape},
		{"outer axes do not broadcast", matmul, []any{a, counting(7, 4, 5)}, elemwise.ErrShape},
		{"too few axes", matmul, []any{a, counting(4)}, elemwise.ErrShape},
		{"a scalar for a core", matmul, []any{a, 2}, elemwise.ErrShape},
		{"output of another core", matmul, []any{a, b, elemwise.Named("c", blank(6, 5, 2))}, elemwise.ErrShape},
		{"output of too few cores", matmul, []any{a, b, elemwise.Named("c", blank(2, 5))}, elemwise.ErrShape},
		{"not square", trace, []any{counting(3, 4)}, elemwise.ErrShape},
		{"axis out of range", trace, []any{counting(3, 3, 3), elemwise.Axis(0, 3)}, elemwise.ErrShape},
		{"axis named twice", trace, []any{counting(3, 3, 3), elemwise.Axis(0, -3)}, elemwise.ErrShape},
		{"not the fixed size", norm, []any{counting(3, 4)}, elemwise.ErrShape},
		{"slice of another length", diff, []any{counting(5), elemwise.Dim("m", 5)}, elemwise.ErrShape},
		{"Dim against the output", diff, []any{counting(5), elemwise.Dim("m", 4), elemwise.Named("y", blank(3))}, elemwise.ErrShape},
		{"Dim against an input", diff, []any{counting(5), elemwise.Dim("m", 4), elemwise.Dim("n", 6)}, elemwise.ErrShape},
		{"Dim of no such name", diff, []any{counting(5), elemwise.Dim("m", 4), elemwise.Dim("q", 4)}, elemwise.ErrArgs},
		{"outputs disagree", halves, []any{counting(6), elemwise.Named("y", blank(3)), elemwise.Named("z", blank(4))}, elemwise.ErrShape},
		{"maximum of empty rows", peaks, []any{counting(3, 0)}, elemwise.ErrShape},
		{"no signature is safe", total, []any{must(elemwise.FromSlice(dev, []float64{1, 2}, 1, 2))}, elemwise.ErrType},
		{"outputs overlap", halves, []any{counting(6), elemwise.Named("y", shared), elemwise.Named("z", shared.Slice("::-1"))}, elemwise.ErrOverlap},
		{"output overlaps itself", matmul, []any{a, b, elemwise.Named("c", blank(6, 1, 5).BroadcastTo(6, 2, 5))}, elemwise.ErrOverlap},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			_, err := newKernel(t, c.signature, c.body).CallAll(c.args...)
			wantError(t, err, c.kind)
		})
	}
}

func TestADimensionThatNothingSizesIsNamed(t *testing.T) {
	t.Parallel()
	_, err := newKernel(t, "x -> y[copies]", "y = x").Call(counting(3))
	wantError(t, err, elemwise.ErrShape, "copies")
}

func TestBadBodiesAreRefusedAtTheirPlace(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, signature, body string }{
		{"writing a local whose size depends on the data", "x[n] -> out", "t = zeros(x[0]); t[0] = 1; out = sum(t)"},
		{"writing an input", "x[n] -> out", "x[0] = 1; out = sum(x)"},
		{"too many indices", "x[n] -> out", "out = x[0,0]"},
		{"a float for an index", "x[n] -> out", "out = x[n/2]"},
		{"a step of zero", "x[n] -> out", "out = sum(x[::0])"},
		{"a step that varies", "x[n] -> out", "out = sum(x[::x[0]])"},
		{"two ellipses", "a[m,n] -> out", "out = sum(a[..., 0, ...])"},
		{"no such axis", "a[m,n] -> y[m]", "y = a.sum(axis=2)"},
		{"a row into an element", "a[m,n] -> y[m]", "y[0] = a[0]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			k, err := elemwise.NewKernel(c.signature, c.body)
			if err == nil {
				_, err = k.Call(counting(300, 300))
			}
			if e, ok := errors.AsType[*elemwise.KernelError](err); !ok || e.Part != "body" {
				t.Errorf("got %v, want an error that points into the body", err)
			}
		})
	}
}

func TestAPassedOutputIsNotIgnored(t *testing.T) {
	t.Parallel()
	x, passed := must(elemwise.FromSlice(dev, []int64{1, 2, 3})), func() *elemwise.Array { return must(elemwise.FromSlice(dev, []int64{10, 20, 30})) }
	for body, want := range map[string]struct{ fromZeros, fromPassed []int64 }{
		"y += x[::-1]":          {[]int64{3, 2, 1}, []int64{13, 22, 31}},
		"t = 3*y; y = x[0] + t": {[]int64{1, 1, 1}, []int64{31, 61, 91}},
		"y[1:] += x[:-1]":       {[]int64{0, 1, 2}, []int64{10, 21, 32}},
		"for i := range n { if i > 0 { y[i] += x[i] }}": {[]int64{0, 2, 3}, []int64{10, 22, 33}},
	} {
		k := newKernel(t, "x[n] -> y[n]", body)
		wantError(t, k.Run(x, passed()), elemwise.ErrArgs, "would be ignored")
		wantElements(t, must(k.Call(x)), want.fromZeros...)
		wantElements(t, must(newKernel(t, "x[n] -> y[n]", "y = 0; "+body).Call(x, elemwise.Named("y", passed()))), want.fromZeros...)
		wantElements(t, must(newKernel(t, "x[n], y[n] -> y[n]", body).Call(x, passed())), want.fromPassed...)
	}
	// A total needs its zeros, in an output that is used again too.
	for body, want := range map[string][]int64{
		"for v := range n { y[x[v] % 2] += 1 }":                 {1, 2, 0},
		"for i := range n { for j := range i { y[i] += x[j] }}": {0, 1, 3},
	} {
		wantElements(t, must(newKernel(t, "x[n] -> y[n]", body).Call(x, elemwise.Named("y", passed()))), want...)
	}
}
