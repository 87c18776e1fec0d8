package reducetest_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// stagedBodies are those that testdata/stages.py has the results of.
var stagedBodies = map[string]struct{ signature, body string }{
	"gradient": {"x[b,n], w[n] -> y[b,n], total[n], top[n]", `
		y = float32(x) * w - x.max(axis=1, keepdims=true)
		total = (y * x).sum(axis=0)
		top = y.max(axis=0)`},
	"margins": {"x[b,n] -> rows[b], columns[n]", "rows = x.sum(1); columns = x.sum(0)"},
	"counts":  {"x[b,n] -> top[b], many[n], some[n]", "top = x.argmax(1); many = (x > 2).sum(0); some = (x > 5).any(0)"},
	"planes":  {"x[a,b,n] -> rows[a,b-1], columns[n]", "rows = x[:, 1:].sum(2); columns = x[:, 1:].sum(axis=(0, 1))"},
	"masked":  {"x[b,n] -> out[b]", "out = where(arange(n) <= arange(b)[:, None] % n, x, 0).sum(1)"},
	"rolled":  {"x[b,n] -> out[b]", "out = ((roll(x, 1, axis=1) - x)**2).sum(1)"},
	"padded":  {"x[b,n] -> out[b,n]", "out = sliding_window_view(pad(x, 4), (9, 9)).max(axis=(2, 3))"},
	"picked":  {"x[b,n] -> out[n]", "out = x[arange(b) * 7 % b].sum(0)"},
	"centred": {"x[b,n] -> out[b,n]", "out = x - x.max(0)"},
}

type stagedCase struct {
	Body, DType, Variant string
	Shape                []int
	Want                 uint32
}

func stagedKernel(name string) *elemwise.Kernel {
	return elemwise.MustKernel(stagedBodies[name].signature, stagedBodies[name].body)
}

// wantVariant checks that one of a call's variants has a word in its name.
func wantVariant(t *testing.T, k *elemwise.Kernel, word string, args ...any) {
	t.Helper()
	var variants []string
	for _, kernel := range must(k.Explain(args...)).Kernels {
		variants = append(variants, kernel.Variant)
	}
	if !strings.Contains(strings.Join(variants, " "), word) {
		t.Errorf("the variants are %q, want one that has %q", variants, word)
	}
}

func TestStagesOfRows(t *testing.T) {
	t.Parallel()
	cases := fixture.Load[struct{ Stages []stagedCase }](t).Stages
	for _, c := range cases[:fixture.SampleSize(len(cases), 2)] {
		t.Run(fmt.Sprint(c.Body, " ", c.DType, c.Shape), func(t *testing.T) {
			t.Parallel()
			k, scope := stagedKernel(c.Body), elemwise.NewScope(dev)
			x := must(elemwise.FromSlice(scope, steps(0, layout.Size(c.Shape)), c.Shape...))
			args := []any{must(x.Convert(must(dtype.Parse(c.DType)), elemwise.Casting(dtype.Unsafe)))}
			if c.Body == "gradient" {
				args = append(args, must(elemwise.FromSlice(scope, steps(1, c.Shape[len(c.Shape)-1]))))
			}
			wantVariant(t, k, c.Variant, args...)
			got := digest(must(k.CallAll(args...))...)
			if c.Body == "rolled" || c.Body == "masked" { // whose generic variants have pointers and coordinates
				if generic := digest(must(k.CallAll(append(args, elemwise.Generic())...))...); generic != got {
					t.Error("the generic variant gives another result")
				}
			}
			if diff := cmp.Diff(c.Want, got); diff != "" {
				t.Errorf("the digest is not NumPy's (-want +got):\n%s", diff)
			}
			noError(t, scope.Close())
		})
	}
}

// Added one by one in float32, these would be off by a thousandth.
func TestSumsAcrossRowsAreAccurate(t *testing.T) {
	t.Parallel()
	const rows, n, term = 100_000, 64, float32(0.1)
	k, scope := stagedKernel("margins"), elemwise.NewScope(dev)
	x := must(elemwise.FromSlice(scope, slices.Repeat([]float32{term}, rows*n), rows, n))
	wantVariant(t, k, "folded-rows", x)
	got := must(elemwise.ToSlice[float32](must(k.CallAll(x))[1]))
	want := slices.Repeat([]float32{float32(rows * float64(term))}, n)
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(math.Ldexp(1, -20), 0)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	noError(t, scope.Close())
}
