package gufunctest_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

func TestSizesAgreeWithNumPy(t *testing.T) { runKernels(t, "sizes") }

func TestSizesThatCannotBeAreRefused(t *testing.T) {
	t.Parallel()
	dim := elemwise.Dim
	const diff = "y = x[1:] - x[:-1]"
	for _, c := range []struct {
		signature, body string
		args            []any
		want            string
	}{
		{"x[n] -> y[m]", diff, []any{counting(5), dim("m", 5)},
			"body:1:5: this gives core dimension m the size 4, but it is given as 5"},
		{"x[n] -> y[m]", diff, []any{counting(5), elemwise.Named("y", blank(3))},
			`the size 4, but it is 3 in "y" of shape (3,)`},
		{"x[n] -> y[m], z[m]", "y = x[::2]; z = x[1::2]", []any{counting(5)}, "the sizes 3 and 2 do not match"},
		{"x[n] -> y[m]", "s = x[2]; y = x[2:] * s", []any{counting(1)}, "index 2 is out of range"},
		{"x[n] -> y[m]", "y = 0", []any{counting(5)}, "no operand gives core dimension m a size"},
		{"x[n] -> y[p], z[m]", "z = x[:m]; y = z[1:]", []any{counting(5)}, "no operand gives core dimension m a size"},
		{"x[n] -> y[m]", "if x[0] > 0 { y = x[1:] } else { y = x[2:] }", []any{counting(5)}, "no operand gives"},
		{"x[n], k -> y[m]", "y = x[:k]", []any{counting(5), []int64{2}}, "no operand gives"},
		{"x[n] -> y[n-1]", diff, []any{counting(3, 0)}, `"y" is declared y[n-1], so n-1 must be at least 0, but it is -1`},
		{"x[n] -> y[n-1]", diff, []any{counting(0, 0)}, "n-1 must be at least 0"},
		{"x[n] -> y[n-1]", diff, []any{counting(5), elemwise.Named("y", blank(5))},
			`"y" of shape (5,) is declared y[n-1], but n-1 is 4`},
		{"x[n] -> y[n-2]", diff, []any{counting(5)}, "the sizes 3 and 4 do not match"},
		{"e[n+1], x[n] -> y", "y = e[0]", []any{counting(5), counting(5)}, "is declared e[n+1], but n+1 is 6"},
		{"e[n+1] -> y[n]", "y = 0", []any{counting(0)}, "no size of n makes n+1 equal 0"},
		{"x[2*n] -> y[n]", "y = 0", []any{counting(5)}, "no size of n makes 2*n equal 5"},
		{"x[n//2] -> y[n]", "y = 0", []any{counting(5)}, "x[n//2], which does not decide core dimension n"},
		{"x[h*w] -> y[h,w]", "y = 0", []any{counting(0), dim("h", 0)}, "does not decide core dimension w"},
		{"x[n], w[k] -> y[n//k]", "y = 0", []any{counting(5), counting(0)}, "k must be at least 1, but it is 0"},
		{"x -> y[4*h*w]", "y = x", []any{counting(1), dim("h", 1<<31), dim("w", 1<<31)}, "4*h*w is past the limit of 2**46"},
		{"x, k -> y[k]", "y = x", []any{counting(1), -1}, `argument "k" is a size, so it must be from 0 to 2**46`},
		{"x[n], k -> y[m]", "y = zeros(k)", []any{counting(5), -2}, "an array cannot have size -2"},
		{"x[n], k -> y[m]", "y = zeros(k)", []any{counting(5), math.MaxInt64}, "a size that is not from 0 to 2**46"},
		{"x[n], k -> y[m]", "y = x[:n//k]", []any{counting(5), 0}, "body:1:8: this divides by 0"},
		{"x[n], k -> y[m]", "y = x[:k+1]", []any{counting(5), math.MaxInt64}, "does not fit in int64"},
		{"x[n], k -> y[m]", "y = x[k:] - x[:-k]", []any{counting(5), 0}, "the sizes 5 and 0 do not match"},
	} {
		t.Run(c.signature+" "+c.body, func(t *testing.T) {
			t.Parallel()
			_, err := newKernel(t, c.signature, c.body).CallAll(c.args...)
			wantError(t, err, elemwise.ErrShape, c.want)
		})
	}
	_, err := newKernel(t, "x, k -> y[k]", "y = x").Call(1, counting(3))
	wantError(t, err, elemwise.ErrType, `argument "k" is a size in the signature`)
}

func TestARepeatedCallFollowsItsScalar(t *testing.T) {
	t.Parallel()
	head, x := newKernel(t, "x[n], k -> y[m]", "y = int64(x[:k])"), counting(4)
	all := elements[int64](t, must(head.Call(x, 4)))
	sources := map[string]bool{}
	for _, c := range []struct {
		k    any
		kept int
	}{{2, 2}, {3, 3}, {3, 3}, {-3, 1}, {0, 0}, {math.MaxInt64, 4}, {math.MinInt64, 0}, {1, 1}} {
		wantElements(t, must(head.Call(x, c.k)), all[:c.kept]...)
		for _, kernel := range must(head.Explain(x, c.k)).Kernels {
			sources[kernel.Source] = true
		}
	}
	if len(sources) != 1 {
		t.Errorf("the values of k have %d sources, want 1", len(sources))
	}
	wantElements(t, must(head.Call(x, new(big.Int).SetUint64(math.MaxUint64))), all...)

	y := must(head.Call(x, 2))
	noError(t, head.Run(x, 2, y))
	wantError(t, head.Run(x, 3, y), elemwise.ErrShape, "the size 3")
}

func TestABoundFaultsOnlyWhereItIsReached(t *testing.T) {
	t.Parallel()
	k := newKernel(t, "x[n], k, limit -> total", "total = -1; if k >= limit { total = len(x[:n//k]) }")
	wantElements(t, must(k.Call(counting(9), 2, 1)), int64(4))
	wantElements(t, must(k.Call(counting(9), 0, 1)), int64(-1))
	wantError(t, must(k.Call(counting(9), 0, 0)).Wait(t.Context()), elemwise.ErrFault, "divides by 0")
}

// The host computes a bound from scalars, and the device from arrays.
func TestTheHostComputesBoundsAsTheDeviceDoes(t *testing.T) {
	t.Parallel()
	bounds := []string{
		"a + b", "a - b", "a*b", "a // b", "a % b", "-a", "abs(a)", "a**2", "a**(b & 7)", "min(a, b)", "max(a, b)",
		"a << b", "a >> b", "a & b", "a | b", "int8(a)", "uint8(a) - uint8(b)", "uint64(a)", "int64(a) - n",
		"a < b ? a : b + 1", "a >= b || b == 3 ? 1 : 2", "a != b && not (a > 0) ? 3 : 4",
	}
	var body strings.Builder
	for i, bound := range bounds {
		fmt.Fprintf(&body, "lengths[%d] = len(x[:(%s)])\n", i, bound)
	}
	k, x := newKernel(t, fmt.Sprintf("x[n], int32 a, int32 b -> lengths[%d]", len(bounds)), body.String()), counting(300)
	values := []int32{0, 1, -1, 3, -7, 31, 32, 200, 1 << 16, math.MaxInt32, math.MinInt32}
	for _, a := range values {
		for _, b := range values {
			want := elements[int64](t, must(k.Call(x, []int32{a}, []int32{b})))
			if diff := cmp.Diff(want, elements[int64](t, must(k.Call(x, a, b)))); diff != "" {
				t.Fatalf("a = %d and b = %d (-device +host):\n%s", a, b, diff)
			}
		}
	}
}
