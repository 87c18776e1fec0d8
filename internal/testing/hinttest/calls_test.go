package hinttest_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// A step is some Go that ends in an array.
type step func() (*elemwise.Array, error)

// remedy is the advice in the error of a call, and the call that follows it.
type remedy struct {
	wrong  step
	advice string
	mended step
	want   string
}

func (r remedy) mistake() error {
	a, err := r.wrong()
	if err != nil {
		return err
	}
	return a.Err()
}

func call(k *elemwise.Kernel, args ...any) step {
	return func() (*elemwise.Array, error) { return k.Call(args...) }
}

func view(a *elemwise.Array) step { return func() (*elemwise.Array, error) { return a, nil } }

// updating gives change a copy of an array, and ends in that.
func updating(a *elemwise.Array, change func(*elemwise.Array) error) step {
	return func() (*elemwise.Array, error) {
		a := must(a.Copy())
		return a, change(a)
	}
}

func arrayOf[T dtype.Element](values []T, shape ...int) *elemwise.Array {
	return must(elemwise.FromSlice(dev, values, shape...))
}

// flat prints an array's elements in C order.
func flat(a *elemwise.Array) string {
	var texts []string
	for _, z := range numbers(a.DType(), must(a.Bytes())) {
		texts = append(texts, fmt.Sprint(real(z)))
	}
	return strings.Join(texts, " ")
}

func remedies() []remedy {
	type array = *elemwise.Array
	x, m, halves := arrayOf([]int32{1, 2, 3}), arrayOf([]int32{1, 2, 3, 4, 5, 6}, 2, 3), arrayOf([]float32{0.5, 0, 2.5})
	mask, on := []bool{true, false, true}, elemwise.On(dev)
	total, dot := elemwise.MustKernel("x[n] -> out", "out = sum(x)"), elemwise.MustKernel("x[n], y[n] -> out", "out = x @ y")
	declared, padded := elemwise.MustKernel("int8 x -> out", "out = x"), elemwise.MustKernel("x[n] -> y[m]", "y[0] = x[0]")
	placed, untyped := elemwise.MustKernel("a, b -> out", "out = a + b*index(0)"), elemwise.MustCUDAKernel("T a -> U out", "out = a;", "")
	partial, huge := elemwise.MustCUDAKernel("T x -> T y", "if (x > 1) y = x;", ""), new(big.Int).Lsh(big.NewInt(1), 70)
	return []remedy{
		{view(m.T().Reshape(6)), "copy it in C order first", view(must(m.T().Copy(elemwise.OrderC)).Reshape(6)), "1 4 2 5 3 6"},
		{call(ufunc.Sum, m, 1), "such as Axis(1)", call(ufunc.Sum, m, elemwise.Axis(1)), "6 15"},
		{call(ufunc.Add, x, x, x), "use Run", updating(x, func(out array) error { return ufunc.Add.Run(x, x, out) }), "2 4 6"},
		{call(ufunc.Add, 1, 2), "pass On(dev)", call(ufunc.Add, 1, 2, on), "3"},
		{call(ufunc.Add, 1, 2, dev), "pass it as On(place)", call(ufunc.Add, 1, 2, on), "3"},
		{call(ufunc.Add, x, x, elemwise.Where(x)), "compare it with something", call(ufunc.Add, x, x, elemwise.Where(must(ufunc.Greater.Call(x, 1)))), "0 4 6"},
		{call(ufunc.Add, x, x, elemwise.Axis(0)), "or use Reduce", func() (array, error) { return ufunc.Add.Reduce(x, elemwise.Axis(0)) }, "6"},
		{call(ufunc.Multiply, halves, huge), "pass a float", call(ufunc.Multiply, halves, 0x1p70), fmt.Sprint(0x1p69, 0, 2.5*0x1p70)},
		{call(ufunc.Sum, x, elemwise.Shape(2, 3)), "use BroadcastTo", call(ufunc.Sum, x.BroadcastTo(2, 3)), "12"},
		{call(ufunc.Max, x.Slice(":0")), "give it an initial value", call(ufunc.Max, x.Slice(":0"), elemwise.Initial(7)), "7"},
		{call(ufunc.Divmod, x, 2), "use CallAll", func() (array, error) { return must(ufunc.Divmod.CallAll(x, 2))[1], nil }, "1 0 1"},
		{call(declared, x), "convert the operand", call(declared, must(x.Convert(dtype.Int8))), "1 2 3"},
		{call(padded, x), `Dim("m", size)`, call(padded, x, elemwise.Dim("m", 2)), "1 0"},
		{call(placed, 1, 2, on), "Shape(...)", call(placed, 1, 2, on, elemwise.Shape(3)), "1 3 5"},
		{call(untyped, halves), "or set the result type", call(untyped, x, elemwise.DType(dtype.Float32)), "1 2 3"},
		{call(total, x, elemwise.Where(mask)), "make it an argument, as in sum(x, where=mask)",
			call(elemwise.MustKernel("x[n], mask[n] -> out", "out = sum(x, where=mask)"), x, mask), "4"},
		{func() (array, error) { return dot.Outer(m, m) }, "give the operands axes of size 1", call(dot, m.NewAxis(1), m), "14 32 32 77"},
		{func() (array, error) { return ufunc.Less.Reduce(halves) }, "or set the result type",
			func() (array, error) { return ufunc.Less.Reduce(halves, elemwise.DType(dtype.Bool)) }, "1"},
		{call(ufunc.ArgMax, x, elemwise.DType(dtype.Float32)), "pass an output",
			updating(halves.Slice("0"), func(out array) error { return ufunc.ArgMax.Run(x, out) }), "2"},
		{call(ufunc.Divide, x, 2, elemwise.DType(dtype.Int32)), "pass an output of that type",
			updating(x, func(out array) error { return ufunc.Divide.Run(x, 2, out, elemwise.Casting(dtype.Unsafe)) }), "0 1 1"},
		{call(ufunc.Add, halves, 1, elemwise.Casting(dtype.No), elemwise.Named("out", x)), "a call can set another",
			updating(x, func(out array) error { return ufunc.Add.Run(halves, 1, out, elemwise.Casting(dtype.Unsafe)) }), "1 1 3"},
		{call(elemwise.Ufunc("take"), m, []int{2}, elemwise.Axis(1)), "transpose x", call(elemwise.Ufunc("take"), m.T(), []int{2}), "3 6"},
		{updating(x, func(a array) error { return ufunc.Add.At(a, mask, 10) }), "use Run with Where",
			updating(x, func(a array) error { return ufunc.Add.Run(a, 10, a, elemwise.Where(mask)) }), "11 2 13"},
		{updating(x, func(a array) error { return placed.At(a, []int{2, 2}, 10) }), "pass the indices as an operand too",
			updating(x, func(a array) error {
				return elemwise.MustKernel("a, b, i -> out", "out = a + b*i").At(a, []int32{2, 2}, 10, []int32{2, 2})
			}), "1 2 43"},
		{updating(x, func(a array) error { return ufunc.Add.Run(m, 1, a.BroadcastTo(2, 3)) }), "pass a copy",
			updating(x.BroadcastTo(2, 3), func(a array) error { return ufunc.Add.Run(m, 1, a) }), "2 3 4 5 6 7"},
		{updating(x, func(a array) error { return a.CopyFrom(halves) }), "Convert it first",
			updating(x, func(a array) error { return a.CopyFrom(must(halves.Convert(dtype.Int32))) }), "0 0 2"},
		{updating(x, func(a array) error { return ufunc.Clip.Run(x, 2, a) }), "with nil for one left out",
			updating(x, func(a array) error { return ufunc.Clip.Run(x, 2, nil, a) }), "2 2 3"},
		{func() (array, error) { return halves.Copy(elemwise.DType(dtype.Int32)) }, "give the type to Convert",
			func() (array, error) { return halves.Convert(dtype.Int32) }, "0 0 2"},
		{updating(x, func(y array) error { return partial.Run(x, y) }), "write y = 0; first",
			updating(x, func(y array) error {
				return elemwise.MustCUDAKernel("T x -> T y", "y = 0; if (x > 1) y = x;", "").Run(x, y)
			}), "0 2 3"},
		{updating(x, func(y array) error { return partial.Run(x, y) }), "name y on both sides",
			updating(x, func(y array) error {
				return elemwise.MustCUDAKernel("T x, T y -> T y", "if (x > 1) y = x;", "").Run(x.Slice("::-1"), y)
			}), "3 2 3"},
		{func() (array, error) {
			_, err := elemwise.NewCUDAKernel("T x -> T y", "y = x * (blockIdx.x * blockDim.x + threadIdx.x);", "")
			return nil, err
		}, "pass an Arange", call(elemwise.MustCUDAKernel("T x, T i -> T y", "y = x * i;", ""), x, must(elemwise.Arange(dev, dtype.Int32, 0, 3, 1))), "0 2 6"},
	}
}

func TestAdviceAboutACallRuns(t *testing.T) {
	for _, r := range fixture.Sample(8, remedies()) {
		t.Run(r.advice, func(t *testing.T) {
			t.Parallel()
			if err := r.mistake(); err == nil || !strings.Contains(err.Error(), r.advice) {
				t.Fatalf("the error lacks the advice: %v", err)
			}
			wantFlat(t, r.mended, r.want)
		})
	}
}

func wantFlat(t *testing.T, s step, want string) {
	t.Helper()
	a, err := s()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, flat(a)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
