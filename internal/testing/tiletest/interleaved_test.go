package tiletest_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var (
	stack3 = whole{"a[n], b[n] -> out[n,3]", "out = stack((a, b, a*b), axis=1)", func(in []grid, at []int) int {
		a, b := in[0].at(at[:len(at)-1]...), in[1].at(at[:len(at)-1]...)
		return []int{a, b, a * b}[at[len(at)-1]]
	}}
	stack8 = whole{
		"a[n] -> out[n,8]", "out = stack((a, a+1, a+2, a+3, a+4, a+5, a+6, a+7), axis=1)",
		func(in []grid, at []int) int { return in[0].at(at[0]) + at[1] },
	}
	stackRolled = whole{"a[n] -> out[n,2]", "out = stack((a, roll(a, -1)), axis=1)", func(in []grid, at []int) int {
		return in[0].around(at[:1], at[1])
	}}
	grey = whole{"x[n,3] -> out[n]", "out = x[:, 0] + 2*x[:, 1] + 4*x[:, 2]", func(in []grid, at []int) int {
		return in[0].at(at[0], 0) + 2*in[0].at(at[0], 1) + 4*in[0].at(at[0], 2)
	}}
	twoColours = whole{"x[n,4] -> out[n]", "out = x[:, 1] + 2*x[:, 2]", func(in []grid, at []int) int {
		return in[0].at(at[0], 1) + 2*in[0].at(at[0], 2)
	}}
	taps = whole{"x[n] -> out[m]", "out = x[9:] + 2*x[1:-8] + 3*x[4:-5]", func(in []grid, at []int) int {
		return in[0].near(at, 9) + 2*in[0].near(at, 1) + 3*in[0].near(at, 4)
	}}
	addAlpha = whole{
		"x[n,3] -> out[n,4]", "out = stack((x[:, 0], x[:, 1], x[:, 2], x[:, 0] + x[:, 2]), axis=1)",
		func(in []grid, at []int) int {
			if at[1] == 3 {
				return in[0].at(at[0], 0) + in[0].at(at[0], 2)
			}
			return in[0].at(at...)
		},
	}
	pool2 = whole{
		"x[h,w] -> out[p,q]",
		"y = x[:h//2*2, :w//2*2]; out = y[::2, ::2] + 2*y[::2, 1::2] + 3*y[1::2, ::2] + 4*y[1::2, 1::2]",
		func(in []grid, at []int) int {
			i, j := 2*at[0], 2*at[1]
			return in[0].at(i, j) + 2*in[0].at(i, j+1) + 3*in[0].at(i+1, j) + 4*in[0].at(i+1, j+1)
		},
	}
)

func TestInterleavedViewsAgreeWithGo(t *testing.T) {
	t.Parallel()
	const n = 1<<18 + 1067 // which ends inside a warp, and inside a vector
	for _, c := range fixture.Sample(3, []wholeCall{
		{"three outputs", stack3, dtype.Float32, [][]int{{n}, {n}}, "store_interleaved(|VEC = 4"},
		{"three outputs of bytes", stack3, dtype.Uint8, [][]int{{n}, {n}}, "store_interleaved(|VEC = 16"},
		{"rows of outputs", stack3, dtype.Float32, [][]int{{2701, 100}, {100}}, "store_interleaved(|RANK = 2|VEC = 4"},
		{"odd rows of outputs", stack3, dtype.Float16, [][]int{{2701, 101}, {101}}, "store_interleaved(|VEC = 1"},
		{"eight outputs", stack8, dtype.Float64, [][]int{{n}}, "store_interleaved(|VEC = 1"},
		{"outputs that fill a vector", stack8, dtype.Int8, [][]int{{n}}, "store_run(out_view|VEC = 2"},
		{"outputs and a fetch", stackRolled, dtype.Int32, [][]int{{n}}, "store_run(out_view|fetch_at<"},
		{"three inputs", grey, dtype.Uint8, [][]int{{n, 3}}, "load_run<48, 16>"},
		{"some of the colours", twoColours, dtype.Uint8, [][]int{{n, 4}}, "load_run<16, 16>(x_view.at(i) - 1)"},
		{"a filter", taps, dtype.Float32, [][]int{{n}}, "load_run<16, 16>(|_view.at(i) - 1)"},
		{"inputs and outputs", addAlpha, dtype.Float16, [][]int{{n, 3}}, "load_run<6, 4>|store_run("},
		{"pooling", pool2, dtype.Float32, [][]int{{1031, 1028}}, "load_run<4, 16>"},
		{"pooling of rows that end inside a vector", pool2, dtype.Int16, [][]int{{1031, 1030}}, "load_run<2, 4>"},
	}) {
		t.Run(c.name, c.check)
	}
}
