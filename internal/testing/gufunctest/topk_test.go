package gufunctest_test

import (
	stdcmp "cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// picks is what testdata/picks.py writes.
type picks struct {
	Rankings []struct {
		X     fixture.Array
		Calls []struct {
			K               int
			Axis            *int
			Smallest        bool
			Values, Indices fixture.Array
		}
	}
	Takes struct {
		X     fixture.Array
		Calls []struct {
			View         string
			Axis         *int
			Indices, Out fixture.Array
		}
	}
}

func loadPicks(t *testing.T) picks {
	t.Helper()
	return fixture.LoadFile[picks](t, "testdata/picks.json.gz")
}

func newScope(t *testing.T) *elemwise.Scope {
	t.Helper()
	scope := elemwise.NewScope(dev)
	t.Cleanup(func() { noError(t, scope.Close()) })
	return scope
}

func uploaded(on elemwise.Place, a fixture.Array) *elemwise.Array {
	return must(elemwise.FromBytes(on, must(dtype.Parse(a.Type)), a.Data, elemwise.OrderC, a.Shape...))
}

func wantBits(t *testing.T, what string, want fixture.Array, got *elemwise.Array) {
	t.Helper()
	if diff := cmp.Diff(want, fixture.Array{Type: got.DType().String(), Shape: got.Shape(), Data: must(got.Bytes())}); diff != "" {
		t.Errorf("%s (-NumPy +got):\n%s", what, diff)
	}
}

func axisOrAll(axis *int) elemwise.Option {
	if axis == nil {
		return elemwise.AllAxes()
	}
	return elemwise.Axis(*axis)
}

func TestRankingsAreNumPys(t *testing.T) {
	for _, ranking := range fixture.Sample(3, loadPicks(t).Rankings) {
		t.Run(ranking.X.Type, func(t *testing.T) {
			t.Parallel()
			x := uploaded(newScope(t), ranking.X)
			var options []elemwise.Option
			if isThinned() && x.DType() != dtype.Float32 {
				options = append(options, elemwise.Generic()) // since each layout takes several compiles
			}
			for _, call := range ranking.Calls {
				rank := x.TopK
				if call.Smallest {
					rank = x.BottomK
				}
				values, indices, err := rank(call.K, append(options, axisOrAll(call.Axis))...)
				noError(t, err)
				what := fmt.Sprint("shape ", call.Indices.Shape, ", smallest ", call.Smallest)
				wantBits(t, "values of "+what, call.Values, values)
				wantBits(t, "indices of "+what, call.Indices, indices)
			}
		})
	}
}

// wantTopK compares with a stable sort of each of a matrix's rows.
func wantTopK[T uint8 | float32 | int64](t *testing.T, x *elemwise.Array, k int) {
	t.Helper()
	var values []T
	var indices []int64
	for row := range slices.Chunk(elements[T](t, x), x.Shape()[1]) {
		order := make([]int64, len(row))
		for i := range order {
			order[i] = int64(i)
		}
		slices.SortFunc(order, func(i, j int64) int { return stdcmp.Or(stdcmp.Compare(row[j], row[i]), stdcmp.Compare(i, j)) })
		for _, i := range order[:k] {
			values, indices = append(values, row[i]), append(indices, i)
		}
	}
	gotValues, gotIndices, err := x.TopK(k)
	noError(t, err)
	if !slices.Equal(indices, elements[int64](t, gotIndices)) || !slices.Equal(values, elements[T](t, gotValues)) {
		t.Errorf("%d of %s, shape %v, strides %v:", k, x.DType(), x.Shape(), x.Strides())
		wantElements(t, gotIndices, indices...)
		wantElements(t, gotValues, values...)
	}
}

// rankRandomly tries sizes from all the planner's classes, on data that defeats each short cut.
func rankRandomly[T uint8 | float32 | int64](t *testing.T) {
	t.Helper()
	t.Parallel()
	random := rand.New(rand.NewPCG(9, uint64(dtype.Of[T]())))
	upTo := func(limit int) int { return 1 + random.IntN(max(1, limit>>random.IntN(8))) }
	trials, most := 600, 1<<21
	if isThinned() {
		trials, most = fixture.SampleSize(100, 12), 1<<17
	}
	for trial := range trials {
		n := upTo([]int{64, 4096, most}[trial%3])
		rows, k := upTo(most/n), min(n, upTo([]int{16, 160, 1200, 20000}[trial%4]))
		skip, step, period := random.IntN(2)*random.IntN(17), []int{1, 1, 1, -1, 3}[random.IntN(5)], 256<<random.IntN(5)
		pattern := []func(i int) int{
			func(int) int { return random.IntN(1 << 20) },
			func(int) int { return random.IntN(3) },
			func(i int) int { return i },
			func(i int) int { return -i },
			func(int) int { return 7 },
			func(i int) int { return -(i % period) }, // a few threads have all the best
		}[random.IntN(6)]
		data := make([]T, rows*(skip+n*max(step, 1)))
		for i := range data {
			data[i] = T(pattern(i))
		}
		scope := elemwise.NewScope(dev)
		all := must(elemwise.FromSlice(scope, data))
		x := all.Reshape(rows, -1)
		if random.IntN(4) == 0 {
			x = all.Reshape(-1, rows).T()
		}
		wantTopK[T](t, x.Index(elemwise.All(), elemwise.From(skip)).Index(elemwise.All(), elemwise.All().Step(step)), k)
		noError(t, scope.Close())
	}
}

func TestTopKOfRandomLayouts(t *testing.T) {
	t.Run("uint8", rankRandomly[uint8])
	t.Run("float32", rankRandomly[float32])
	t.Run("int64", rankRandomly[int64])
}

// These k lie round the largest that one read selects, for each type. The data has many ties across chunks.
func TestTopKOfHundredsFromLongRows(t *testing.T) {
	t.Parallel()
	random, scope := rand.New(rand.NewPCG(9, 9)), newScope(t)
	const rows, n = 2, 3<<14 + 3
	data := make([]int64, rows*n)
	for i := range data {
		data[i] = random.Int64N(1000)
	}
	x := must(elemwise.FromSlice(scope, data, rows, n))
	floats := must(x.Convert(dtype.Float32))
	for _, k := range []int{1024, 1025, 2048, 2049} {
		wantTopK[int64](t, x, k)
		wantTopK[float32](t, floats, k)
		wantTopK[float32](t, floats.Slice(":, ::-3"), k)
	}
}

func TestTopKPastFourBillionElements(t *testing.T) {
	if dev.Info().Backend == "cpu" {
		t.Skip("needs a GPU, for 4 GiB")
	}
	const n = 1<<32 + 9
	x := must(elemwise.Zeros(newScope(t), dtype.Uint8, n))
	noError(t, x.Index(elemwise.At(n-5)).CopyFrom(2))
	noError(t, x.Index(elemwise.At(1<<31+1)).CopyFrom(1))
	values, indices, err := x.TopK(3)
	noError(t, err)
	wantElements[uint8](t, values, 2, 1, 0)
	wantElements[int64](t, indices, n-5, 1<<31+1, 0)
	wantElements[uint8](t, must(x.Take(indices)), 2, 1, 0)
}

func TestTopKAsAKernel(t *testing.T) {
	scope := newScope(t)
	x := must(elemwise.FromSlice(scope, []float32{1, 5, 3, 9, 2, 7}, 2, 3))
	indices := must(elemwise.Empty(scope, dtype.Int64, 2, 2))
	graph := must(elemwise.NewGraph(scope, func(r elemwise.Place) error {
		return elemwise.Ufunc("topk").Run(x, x.Slice(":, :0:-1"), indices.T(), elemwise.On(r))
	}))
	defer graph.Close()
	noError(t, graph.Replay(scope))
	wantElements[float32](t, x, 1, 3, 5, 9, 7, 9)
	wantElements[int64](t, indices, 1, 0, 2, 2)
}

func TestRankingAllOfAViewKeepsItsScope(t *testing.T) {
	scope := elemwise.NewScope(dev)
	values, indices, err := must(elemwise.FromSlice(scope, []float32{1, 5, 3, 9, 2, 7}, 2, 3)).T().TopK(2, elemwise.AllAxes())
	noError(t, err)
	wantElements[int64](t, indices, 1, 5)
	noError(t, scope.Close())
	wantError(t, values.Err(), elemwise.ErrClosed)
}

func TestRankingRefusals(t *testing.T) {
	scope := newScope(t)
	x := must(elemwise.Zeros(scope, dtype.Float32, 2, 3))
	for _, c := range []struct {
		x       *elemwise.Array
		k       int
		option  elemwise.Option
		kind    error
		message string
	}{
		{x, 4, nil, elemwise.ErrShape, "k is 4, but the axis has only 3 elements"},
		{x.Slice(":0"), 4, nil, elemwise.ErrShape, "k is 4, but the axis has only 3 elements"},
		{x, 1 << 44, nil, elemwise.ErrShape, "but the axis has only 3 elements"},
		{x, 1, elemwise.Shape(5, 2), elemwise.ErrArgs, "no Shape"},
		{x, 1, elemwise.Dim("k", 2), elemwise.ErrArgs, "no Dim"},
		{x, -1, nil, elemwise.ErrShape, "k cannot have size -1"},
		{x, 1, elemwise.Axis(2), elemwise.ErrShape, "axis 2"},
		{x.Slice("0, 0"), 1, nil, elemwise.ErrShape, "axis -1"},
		{x, 1, elemwise.Axis(0, 1), elemwise.ErrArgs, "one axis, or all of them, not 2"},
		{x, 1, elemwise.Where(true), elemwise.ErrArgs, "topk takes no mask"},
		{x, 1, elemwise.DType(dtype.Float64), elemwise.ErrArgs, "no result type"},
		{x, 1, elemwise.KeepDims(), elemwise.ErrArgs, "KeepDims"},
		{must(elemwise.Empty(scope, dtype.Complex64, 3)), 1, nil, elemwise.ErrType, "does not rank complex numbers"},
		{nil, 1, nil, elemwise.ErrArgs, "the array is nil"},
	} {
		_, _, err := c.x.TopK(c.k, c.option)
		wantError(t, err, c.kind, c.message)
	}
	err := elemwise.Ufunc("topk").Run(x, x, must(elemwise.Empty(scope, dtype.Int32, 2, 3)))
	wantError(t, err, elemwise.ErrType, `output "indices" must be of int64, not int32`)
	_, err = elemwise.Ufunc("topk").CallAll(x, elemwise.Dim("k", 4))
	wantError(t, err, elemwise.ErrShape, "k is 4, but the axis has only 3 elements")
}
