package gufunctest_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func arrays(list ...*elemwise.Array) []*elemwise.Array { return list }

// shapingOperands returns those of testdata/shaping.py.
func shapingOperands() (x, v, none *elemwise.Array) {
	return counting(3, 8, 5).Slice("::-1, ::2").Transpose(0, 2, 1), counting(3), counting(0, 3)
}

func TestShapingWholeArraysAgreesWithNumPy(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves these calls to their examples, since each layout costs a compile")
	}
	t.Parallel()
	x, v, none := shapingOperands()
	axis := elemwise.Axis
	apply := func(body string, a *elemwise.Array) *elemwise.Array {
		return must(newKernel(t, "a -> b", body).Call(a))
	}
	got := map[string]*elemwise.Array{
		"concatenate((x, x[:1], x[:0]))":          must(elemwise.Concatenate(arrays(x, x.Slice(":1"), x.Slice(":0")))),
		"concatenate((x, x.astype(float32)), -1)": must(elemwise.Concatenate(arrays(x, must(x.Convert(dtype.Float32))), axis(-1))),
		"concatenate((x, v), None, dtype=int16)":  must(elemwise.Concatenate(arrays(x, v), elemwise.AllAxes(), elemwise.DType(dtype.Int16))),

		"stack((x, flip(x)), 2)":       must(elemwise.Stack(arrays(x, x.Flip()), axis(2))),
		"stack((v[0], v[2]))":          must(elemwise.Stack(arrays(v.Slice("0"), v.Slice("2")))),
		"hstack((v[0], v))":            must(elemwise.HStack(arrays(v.Slice("0"), v))),
		"hstack((x, x))":               must(elemwise.HStack(arrays(x, x))),
		"vstack((v, none, v))":         must(elemwise.VStack(arrays(v, none, v))),
		"flip(x, (0, -1))":             x.Flip(0, -1),
		"swapaxes(x, 0, -1)":           x.SwapAxes(0, -1),
		"moveaxis(x, -1, 0)":           x.MoveAxis(-1, 0),
		"diagonal(x, -2, 2, 0)":        x.Diagonal(-2, 2, 0),
		"diagonal(x, 9)":               x.Diagonal(9, 0, 1),
		"sliding_window_view(x, 3, 1)": x.SlidingWindows(3, 1),
		"x.view(uint32)":               x.View(dtype.Uint32),
		"split(x, 2, -1)[1]":           must(x.Split(2, -1))[1],
		"x.flatten()":                  must(x.Flatten()),
		"tile(x, (2, 1, 3, 1))":        must(x.Tile([]int{2, 1, 3, 1})),
		"tile(none, 2)":                must(none.Tile([]int{2})),
		"tile(v[0], 2)":                must(v.Slice("0").Tile([]int{2})),
		"repeat(x, 2)":                 must(x.Repeat(2)),
		"repeat(x, 3, 1)":              must(x.Repeat(3, axis(1))),
		"repeat(x, 0, -1)":             must(x.Repeat(0, axis(-1))),
		"roll(x, 7)":                   must(x.Roll(7)),
		"roll(x, -13, 1)":              must(x.Roll(-13, axis(1))),
		"roll(none, 1, 0)":             must(none.Roll(1, axis(0))),
		"diff(x*x, 2, 1)":              must(apply("b = a*a", x).Diff(2, axis(1))),
		"diff(x, 0)":                   must(x.Diff(0)),
		"diff(x, 9)":                   must(x.Diff(9)),
		"diff(x % 3 == 0)":             must(apply("b = a % 3 == 0", x).Diff(1)),
		"tril(x, -1)":                  must(x.Tril(-1)),
		"triu(x, 1)":                   must(x.Triu(1)),
		"triu(v)":                      must(v.Triu(0)),
		"linspace(3, 4, 1)":            must(elemwise.Linspace(dev, dtype.Float64, 3, 4, 1)),
		"pad(none, 1)":                 must(none.Pad([][2]int{{1, 1}}, elemwise.PadMode{})),

		"linspace(-1, 2, 7, dtype=float32)":                   must(elemwise.Linspace(dev, dtype.Float32, -1, 2, 7)),
		"take_along_axis(x, (v - 2)[None, :, None], 1)":       must(x.TakeAlongAxis(apply("b = a - 2", v).Reshape(1, 3, 1), axis(1))),
		"pad(x, ((0, 1), (2, 0), (1, 3)), constant_values=7)": must(x.Pad([][2]int{{0, 1}, {2, 0}, {1, 3}}, elemwise.PadConstant(7))),
	}
	for name, mode := range map[string]elemwise.PadMode{
		"edge": elemwise.PadEdge(), "reflect": elemwise.PadReflect(), "symmetric": elemwise.PadSymmetric(), "wrap": elemwise.PadWrap(),
	} {
		for _, n := range []int{1, 2, 5} {
			text := fmt.Sprintf("pad(x[:, :%d], ((1, 0), (13, 22), (2, 3)), '%s')", n, name)
			got[text] = must(x.Index(elemwise.All(), elemwise.To(n)).Pad([][2]int{{1, 0}, {13, 22}, {2, 3}}, mode))
		}
	}
	for text, want := range loadShaping(t).Whole {
		if diff := want.diff(got[text]); diff != "" {
			t.Errorf("%s (-NumPy +got):\n%s", text, diff)
		}
	}
}

func TestShapingKernelsAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	x, v, _ := shapingOperands()
	operands := map[string][]any{
		"full": {3, 2.5}, "linspace": {0, 1, 5}, "concatenate": {x, x}, "stack": {x, x}, "hstack": {v, v}, "vstack": {x, x},
		"column_stack": {v, v}, "reshape": {x, 2, 2}, "sliding_window_view": {x, 2}, "roll": {x, 2}, "pad": {v, 2},
		"tile": {x, 2}, "repeat": {x, 2}, "take_along_axis": {x, v}, "diag": {v}, "outer": {v, v},
	}
	answers := loadShaping(t).Ready
	ready := slices.DeleteFunc(codegen.ArrayFunctions(), func(f codegen.Function) bool {
		return f.Signature == "" || f.Group != "Joining and shaping"
	})
	for _, f := range fixture.Sample(2, ready) {
		args, found := operands[f.Name]
		if !found {
			args = []any{x}
		}
		got := must(elemwise.Ufunc(f.Name).Call(append(args, elemwise.On(dev), elemwise.Generic())...))
		if diff := answers[f.Name].diff(got); diff != "" {
			t.Errorf("%s (-NumPy +got):\n%s", f.Name, diff)
		}
	}
}

// manyParts returns matrices of 2 rows, some of them empty, strided or of another type, and their rows joined.
func manyParts(on elemwise.Place, count int) (parts []*elemwise.Array, want []int32) {
	var rows [2][]int32
	for i := range count {
		values := make([]int32, 2*(i%5))
		for j := range values {
			values[j] = int32((i + 7*j) % 100)
		}
		part := must(elemwise.FromSlice(on, values, 2, i%5))
		top, bottom := values[:i%5], values[i%5:]
		switch i % 101 {
		case 1:
			part, top, bottom = part.Flip(0), bottom, top
		case 2:
			part = must(part.Convert(dtype.Int8, elemwise.Generic()))
		}
		parts, rows[0], rows[1] = append(parts, part), append(rows[0], top...), append(rows[1], bottom...)
	}
	return parts, slices.Concat(rows[0], rows[1])
}

func TestJoiningThousandsOfArraysInAScopeOfAStream(t *testing.T) {
	t.Parallel()
	d := devicetest.Open(t)
	stream := must(d.NewStream())
	scope := elemwise.NewScope(stream)
	parts, want := manyParts(scope, 3000)
	joined := must(elemwise.Concatenate(parts, elemwise.Axis(1)))
	for _, part := range parts {
		noError(t, part.Close()) // their memory must not be used again before the join has read it
	}
	must(elemwise.Full(scope, dtype.Int32, -1, 4))
	wantElements(t, joined, want...)
	noError(t, scope.Close())
	noError(t, stream.Close())
	wantError(t, joined.Err(), elemwise.ErrClosed)
	if inUse := d.MemoryStats().InUse; inUse != 0 {
		t.Errorf("%d bytes are still in use", inUse)
	}
}

func TestAGraphJoinsTheElementsOfEachReplay(t *testing.T) {
	t.Parallel()
	parts, want := manyParts(dev, 40)
	var joined, rolled *elemwise.Array
	g := must(elemwise.NewGraph(dev, func(r elemwise.Place) (err error) {
		if joined, err = elemwise.HStack(parts, elemwise.On(r)); err == nil {
			rolled, err = joined.Roll(1, elemwise.On(r))
		}
		return err
	}))
	defer g.Close()
	for _, last := range []int32{-1, -2} {
		noError(t, parts[39].Slice("-1, -1").CopyFrom(last))
		noError(t, g.Replay(dev))
		wantElements(t, joined, append(want[:len(want)-1], last)...)
		wantElements(t, rolled, slices.Concat([]int32{last}, want[:len(want)-1])...)
	}
}

func TestAJoinHasTheFaultsOfItsParts(t *testing.T) {
	t.Parallel()
	for _, count := range []int{2, 40} {
		parts := slices.Repeat(arrays(counting(3)), count)
		parts[1] = must(newKernel(t, "a -> b", "assert a < 3; b = a").Call(parts[0]))
		wantError(t, must(elemwise.Stack(parts)).Wait(t.Context()), elemwise.ErrFault)
	}
}

func TestBadShapingCallsLeaveNothingAllocated(t *testing.T) {
	t.Parallel()
	d := devicetest.Open(t, elemwise.WithMemoryLimit(1<<20))
	m, closed := must(elemwise.Zeros(d, dtype.Float32, 2, 3)), must(elemwise.Zeros(d, dtype.Float32, 2, 3))
	noError(t, closed.Close())
	huge := m.Slice("0, 0").BroadcastTo(1 << 57)
	second := func(_ any, err error) error { return err }
	before := d.MemoryStats().InUse
	for name, c := range map[string]struct{ err, kind error }{
		"no arrays":         {second(elemwise.Concatenate(nil)), elemwise.ErrArgs},
		"a nil array":       {second(elemwise.Stack(arrays(m, nil))), elemwise.ErrArgs},
		"a closed array":    {second(elemwise.Stack(arrays(m, closed))), elemwise.ErrClosed},
		"two devices":       {second(elemwise.Stack(arrays(m, counting(2, 3)))), elemwise.ErrArgs},
		"other shapes":      {second(elemwise.Concatenate(arrays(m, m.T()))), elemwise.ErrShape},
		"other ranks":       {second(elemwise.HStack(arrays(m, m.Slice("0")))), elemwise.ErrShape},
		"other lengths":     {second(elemwise.Stack(arrays(m, m.Slice(":1")))), elemwise.ErrShape},
		"no axes":           {second(elemwise.Concatenate(arrays(m.Slice("0, 0")))), elemwise.ErrShape},
		"no such axis":      {second(elemwise.Stack(arrays(m), elemwise.Axis(3))), elemwise.ErrShape},
		"a lossy type":      {second(elemwise.Stack(arrays(m), elemwise.DType(dtype.Int32))), elemwise.ErrType},
		"another option":    {second(elemwise.Stack(arrays(m), elemwise.KeepDims())), elemwise.ErrArgs},
		"too many elements": {second(elemwise.Concatenate(slices.Repeat(arrays(huge), 128))), elemwise.ErrShape},
		"too much memory":   {second(elemwise.Stack(slices.Repeat(arrays(m), 50_000))), elemwise.ErrOutOfMemory},
		"no room for table": {second(elemwise.Stack(slices.Repeat(arrays(m), 30_000))), elemwise.ErrOutOfMemory},
		"negative tiles":    {second(m.Tile([]int{-1, 2})), elemwise.ErrShape},
		"too many tiles":    {second(m.Tile([]int{math.MaxInt, 2})), elemwise.ErrShape},
		"tiles of nil":      {second((*elemwise.Array)(nil).Tile([]int{2})), elemwise.ErrArgs},
		"negative repeats":  {second(m.Repeat(-1)), elemwise.ErrShape},
		"negative width":    {second(m.Pad([][2]int{{-1, 0}}, elemwise.PadEdge())), elemwise.ErrShape},
		"no edge":           {second(m.Slice(":0").Pad([][2]int{{1, 0}}, elemwise.PadEdge())), elemwise.ErrShape},
		"a complex border":  {second(m.Pad([][2]int{{1, 0}}, elemwise.PadConstant(1i))), elemwise.ErrType},
		"unequal parts":     {second(m.Split(2, 1)), elemwise.ErrShape},
		"a long window":     {m.SlidingWindows(4, 1).Err(), elemwise.ErrShape},
		"one axis twice":    {m.Diagonal(0, 1, -1).Err(), elemwise.ErrShape},
		"a wider view":      {m.View(dtype.Float64).Err(), elemwise.ErrType},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, c.err, c.kind) })
	}
	if after := d.MemoryStats().InUse; after != before {
		t.Errorf("%d bytes are in use, and %d were before", after, before)
	}
}
