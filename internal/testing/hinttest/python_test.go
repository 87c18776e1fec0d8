package hinttest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestTheAdviceForPythonUsersRuns(t *testing.T) {
	type array = *elemwise.Array
	page := string(must(os.ReadFile("../../../docs/from-python.md")))
	// kernel is the one on the page that has this signature.
	kernel := func(signature string) *elemwise.Kernel {
		_, rest, _ := strings.Cut(page, "`"+signature+"` with `")
		body, _, _ := strings.Cut(rest, "`")
		return elemwise.MustKernel(signature, body)
	}
	x, m := arrayOf([]int32{3, 1, 2}), arrayOf([]int32{1, 2, 3, 4, 5, 6}, 2, 3)
	add := elemwise.MustKernel("a, b -> out", "out = a + b").Associative()
	for _, c := range fixture.Sample(4, []struct {
		quote string
		step  step
		want  string
	}{
		{"`T x, T y -> T out`", call(kernel("T x, T y -> T out"), x, 5), "4 16 9"},
		{"`float32 x[n] -> out`", call(kernel("float32 x[n] -> out"), arrayOf([]uint8{30, 40})), "50"},
		{"`y[n], uint8 i -> out`", call(kernel("y[n], uint8 i -> out"), must(elemwise.Arange(dev, dtype.Int32, 0, 256, 1)), []uint8{0, 255}), "0 255"},
		{"`y[n], uint8 i -> out`", call(kernel("y[n], uint8 i -> out"), x, []uint8{2, 255}), "2 3"},
		{"`(m,n),(n,p)->(m,p); a, b -> out`", call(kernel("(m,n),(n,p)->(m,p); a, b -> out"), m, m.T()), "14 32 32 77"},
		{"`k.Associative().Reduce(a)`", func() (array, error) { return add.Reduce(x) }, "6"},
		{"`k.Associative().Accumulate(a)`", func() (array, error) { return add.Accumulate(x) }, "3 4 6"},
		{"scan `a.Slice(\":-1\")` into `out.Slice(\"1:\")`", updating(x, func(out array) error {
			must(add.Accumulate(x.Slice(":-1"), elemwise.Named("out", out.Slice("1:"))))
			return out.Slice("0").CopyFrom(0)
		}), "0 3 4"},
		{"`index(0)*width + index(1)`", call(elemwise.MustKernel("a, width -> out", "out = index(0)*width + index(1)"), m, 3), "0 1 2 3 4 5"},
		{"`ufunc.Add.At`", updating(x, func(a array) error { return ufunc.Add.At(a, []int{0, 0, 2}, 10) }), "23 1 12"},
		{"`ufunc.Sum.Call(a, Axis(0))`", call(ufunc.Sum, m, elemwise.Axis(0)), "5 7 9"},
		{"`a.Slice(\"1:, ::-1\")`", view(m.Slice("1:, ::-1")), "6 5 4"},
		{"`a.Take(indices, Axis(0))`", func() (array, error) { return m.Take([]int{1}, elemwise.Axis(0)) }, "4 5 6"},
		{"`a.Take(indices)`", func() (array, error) { return m.Take([]int{1}) }, "2"},
		{"the indices of [`a.BottomK(k)`", func() (array, error) {
			_, indices, err := x.BottomK(3)
			return indices, err
		}, "1 2 0"},
		{"`Copy(OrderC)`", view(must(m.T().Copy(elemwise.OrderC)).Reshape(6)), "1 4 2 5 3 6"},
		{"`T x, T y -> T y`", updating(x, func(y array) error { return elemwise.MustCUDAKernel("T x, T y -> T y", "y += x;", "").Run(10, y) }), "13 11 12"},
	}) {
		t.Run(c.quote, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(page, c.quote) {
				t.Errorf("the page no longer says %s", c.quote)
			}
			wantFlat(t, c.step, c.want)
		})
	}
}
