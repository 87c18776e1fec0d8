package stagetest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func f32(shape ...int) any { return elemwise.Placeholder(dtype.Float32, shape...) }

// stagesOf lists a call's, each as its kind and what it stores. A call that has none is "one launch".
func stagesOf(t *testing.T, signature, body string, operands ...any) string {
	t.Helper()
	e, err := testCase{Signature: signature, Body: body}.kernel(t).Explain(operands...)
	fixture.NoError(t, err)
	if e.Stages == nil && len(e.Launches) == 1 {
		return "one launch"
	}
	var stages []string
	for _, s := range e.Stages {
		text := s.Kind + " " + strings.Join(s.Stores, " ")
		if s.Runs > 1 {
			text += fmt.Sprint(" ×", s.Runs)
		}
		stages = append(stages, text)
	}
	return strings.Join(stages, ", ")
}

func TestABodyIsSplitWhereStoringBeatsRecomputing(t *testing.T) {
	const n = 4096
	const settle = "a = x; for max(a) > 1 { a = (a + roll(a, 1)) / 3 }; out = a"
	for _, c := range []struct {
		name, signature, body string
		operands              []any
		want                  string
	}{
		{"a product of a product", "a[n,n], x[n] -> out[n]", "y = a @ x; out = y @ a", []any{f32(n, n), f32(n)}, "reduce out"},
		{"the same with small cores", "a[n,n], x[n] -> out[n]", "out = (a @ x) @ a", []any{f32(n, 3, 3), f32(3)}, "one launch"},
		{"column means and then row means", "x[m,n] -> out[m,n]",
			"c = mean(x, axis=0); y = x - c; out = y - mean(y, axis=1)[:, None]", []any{f32(n, n)}, "reduce c, reduce out"},
		{"an index after a scan", "x[n], t[n] -> out", "out = t[argmax(cumsum(x) > 9)]", []any{f32(n, n), f32(n)}, "reduce out"},
		{"keepdims", "x[m,n] -> out[m,n]", "e = exp(x - x.max(axis=1, keepdims=true)); out = e / e.sum(axis=1, keepdims=true)",
			[]any{f32(n, n)}, "reduce out"},
		{"a row and a column reduction", "x[m,n] -> r[m], c[n]", "c = x.sum(axis=0); r = x.max(axis=1)",
			[]any{f32(n, n)}, "reduce r c"},
		{"a scan backwards", "x[n] -> out[n]", "out = cumsum(x[::-1] * 2)[::-1] + x", []any{f32(n, n)}, "reduce out"},
		{"a stencil into a copy", "u[m,n] -> out[m,n]", "out = u.copy(); out[1:-1] = u[2:] + u[:-2]; out[0] = 0",
			[]any{f32(n, n)}, "pointwise out"},
		{"a costly operand of a product", "a[m,n], b[n,p] -> out[m,p]", "e = exp(a); out = e @ b",
			[]any{f32(n, n), f32(n, n)}, "pointwise e, reduce out"},
		{"a loop over each element", "x[n], k -> out[n]", "y = x[::-1]; for range k { y = (y + x / y) / 2 }; out = y",
			[]any{f32(n * n), 100}, "pointwise y"},
		{"a loop over whole arrays", "x[n], k -> out[n]", "y = x; for range k { y = y - roll(y, 1) }; out = y",
			[]any{f32(n * n), 100}, "pointwise y ×100"},
		{"slices by powers of a counter", "x[n] -> out[n]",
			"y = x.copy(); for i := range 1 { y[2**i:] += x[:-(1 << i)] }; out = y", []any{f32(n * n)}, "pointwise y"},
		{"an if on the data", "g[n] -> out[n]", "out = g; size = sqrt(g @ g[::-1]); if size > 1 { out = g / size }",
			[]any{f32(n, n)}, "reduce out"},
		{"an if on a scalar", "a[n,n], k -> out[n]", "out = a[0]; if 2*k > 0.5 { out = a @ (a @ a[0]) }",
			[]any{f32(n, n), 0.125}, "pointwise out"},
		{"a loop that the data ends", "x[n] -> out[n]", settle, []any{f32(n * n)},
			"reduce condition ×3, pointwise a ×2, pointwise out"},
		{"the same with many cores", "x[n] -> out[n]", settle, []any{f32(n, n)}, "gufunc a out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, stagesOf(t, c.signature, c.body, c.operands...)); diff != "" {
				t.Errorf("stages (-want +got):\n%s", diff)
			}
		})
	}
}

func TestASliceThatTheDataEndsGetsManyBlocks(t *testing.T) {
	for _, slice := range []string{"x[:j]", "x[j:]", "x[-j:]"} {
		k := testCase{Signature: "x[n] -> out", Body: "j = argmax(x); out = sum(" + slice + ")"}.kernel(t)
		e, err := k.Explain(f32(1 << 24))
		fixture.NoError(t, err)
		isSplit := func(k elemwise.ExplainedKernel) bool { return strings.HasPrefix(k.Variant, "split-cores") }
		if !slices.ContainsFunc(e.Kernels, isSplit) {
			t.Errorf("the sum of %s is not split among blocks", slice)
		}
	}
}

func TestAChainOfReshapesInOneExpressionHasAShortIndex(t *testing.T) {
	body := "out = x" + strings.Repeat(".reshape(-1, 2).T.ravel()", 40)
	e, err := testCase{Signature: "x[n] -> out[n]", Body: body}.kernel(t).Explain(f32(1 << 20))
	fixture.NoError(t, err)
	if size := len(e.Kernels[0].Source); size > 100_000 {
		t.Errorf("the source has %d bytes", size)
	}
}

// The time to compile a body is about that of its kernels' text, which a test can count.
func TestTheSourceOfALongBodyGrowsNoFasterThanItsText(t *testing.T) {
	for name, line := range map[string]string{
		"ifs":       "if x[0, 0] > %d { y = y + 1 } else { y = y * 2 }",
		"functions": "y = sin(y) + x * %d",
		"means":     "y = y - y.mean(axis=0) * %d - y.mean(axis=1, keepdims=true)",
		"joins":     "y = concatenate((y[1:], y[:1] + %d))",
		"reshapes":  "y = y.reshape(-1, 2).T.reshape(m, n) + %d",
		"stores":    "y[1:-1] = y[2:] + y[:-2] * %d",
	} {
		sourceBytes := func(statements int) (bytes int) {
			lines := []string{"y = x[::-1].copy()"}
			for i := range statements {
				lines = append(lines, fmt.Sprintf(line, i))
			}
			body := strings.Join(append(lines, "out = y"), "\n")
			e, err := testCase{Signature: "x[m,n] -> out[m,n]", Body: body}.kernel(t).Explain(f32(1000, 1000))
			fixture.NoError(t, err)
			for _, k := range e.Kernels {
				bytes += len(k.Source)
			}
			return bytes
		}
		if short, long := sourceBytes(25), sourceBytes(250); long > 12*short {
			t.Errorf("%s: 25 statements give %d bytes, and 250 give %d", name, short, long)
		}
	}
}
