package reducetest_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// call is what testdata/calls.py describes.
type call struct {
	Name, Ufunc, Args, Body, Method string
	Associative                     bool
	Thinned                         bool // it is among the few that the CPU device runs

	Arrays            []stored
	Operands, Initial []operand
	Named             map[string]operand
	Where             *operand
	Axes              []int
	AllAxes, KeepDims bool
	DType, Order      string

	Want    []answer
	Refused string // the kind of error
}

// stored is bytes that repeat to fill an array, or else the seed of its steps.
type stored struct {
	fixture.Array
	Seed *int
	NaNs []int
}

// operand is a weak scalar, or a view of one of the call's arrays.
type operand struct {
	Int        *int
	Float      *float64
	Array      int
	Index      string
	Transposed bool
}

func TestFunctionsAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	runCalls(t, fixture.Load[struct{ Functions []call }](t).Functions)
}

func TestFoldsAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	runCalls(t, fixture.Load[struct{ Folds []call }](t).Folds)
}

func TestBodiesAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	runCalls(t, fixture.Load[struct{ Bodies []call }](t).Bodies)
}

func runCalls(t *testing.T, calls []call) {
	t.Helper()
	if len(calls) == 0 {
		t.Fatal("NumPy's answers have no such calls")
	}
	if isThinned() {
		calls = slices.DeleteFunc(calls, func(c call) bool { return !c.Thinned })
	}
	for _, c := range fixture.Sample(7, calls) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			c.check(t)
			// The more operands a body has, the more of the generic variant's table it reads.
			if !isThinned() || c.Body != "" && c.Method == "" && len(c.Arrays) > 1 {
				t.Run("generic", func(t *testing.T) { c.check(t, elemwise.Generic()) })
			}
		})
	}
}

func (c call) check(t *testing.T, options ...any) {
	t.Helper()
	var arrays []*elemwise.Array
	for _, s := range c.Arrays {
		arrays = append(arrays, s.upload())
	}
	defer closeAll(arrays)
	got, err := c.method()(append(c.args(arrays), options...)...)
	defer closeAll(got)
	if c.Refused != "" {
		if err == nil && c.Refused == "fault" {
			err = got[0].Wait(t.Context())
		}
		kinds := map[string]error{"args": elemwise.ErrArgs, "shape": elemwise.ErrShape, "type": elemwise.ErrType, "fault": elemwise.ErrFault}
		if err == nil || !errors.Is(err, kinds[c.Refused]) {
			t.Errorf("got %v, want an error of kind %q", err, c.Refused)
		}
		return
	}
	noError(t, err)
	if len(got) != len(c.Want) {
		t.Fatalf("%d outputs, want %d", len(got), len(c.Want))
	}
	for i, want := range c.Want {
		if diff := want.diff(got[i]); diff != "" {
			t.Errorf("output %d (-NumPy +got):\n%s", i, diff)
		}
	}
}

func (s stored) upload() *elemwise.Array {
	t := must(dtype.Parse(s.Type))
	size := layout.Size(s.Shape)
	if s.Seed == nil {
		data := bytes.Repeat(s.Data, size*t.Size()/max(len(s.Data), 1)+1)[:size*t.Size()]
		return must(elemwise.FromBytes(dev, t, data, elemwise.OrderC, s.Shape...))
	}
	values := steps(*s.Seed, size)
	for _, i := range s.NaNs {
		values[i] = float32(math.NaN())
	}
	a := must(elemwise.FromSlice(dev, values, size))
	defer a.Close()
	return must(a.Reshape(s.Shape...).Convert(t, elemwise.Generic()))
}

func (c call) method() func(...any) ([]*elemwise.Array, error) {
	k := elemwise.Ufunc(c.Ufunc)
	if c.Ufunc == "" {
		k = elemwise.MustKernel(c.Args, c.Body)
	}
	if c.Associative {
		k = k.Associative()
	}
	return map[string]func(...any) ([]*elemwise.Array, error){
		"": k.CallAll, "reduce": k.ReduceAll, "accumulate": k.AccumulateAll, "reduceat": k.ReduceAtAll,
	}[c.Method]
}

func (c call) args(arrays []*elemwise.Array) []any {
	values := func(operands ...operand) (list []any) {
		for _, o := range operands {
			list = append(list, o.value(arrays))
		}
		return list
	}
	args := values(c.Operands...)
	for name, o := range c.Named {
		args = append(args, elemwise.Named(name, o.value(arrays)))
	}
	if c.Initial != nil {
		args = append(args, elemwise.Initial(values(c.Initial...)...))
	}
	if c.Where != nil {
		args = append(args, elemwise.Where(c.Where.value(arrays)))
	}
	if c.Axes != nil {
		args = append(args, elemwise.Axis(c.Axes...))
	}
	if c.AllAxes {
		args = append(args, elemwise.AllAxes())
	}
	if c.KeepDims {
		args = append(args, elemwise.KeepDims())
	}
	if c.DType != "" {
		args = append(args, elemwise.DType(must(dtype.Parse(c.DType))))
	}
	if c.Order != "" {
		args = append(args, must(elemwise.ParseOrder(c.Order)))
	}
	return args
}

func (o operand) value(arrays []*elemwise.Array) any {
	switch {
	case o.Int != nil:
		return *o.Int
	case o.Float != nil:
		return *o.Float
	case o.Transposed:
		return arrays[o.Array].Slice(o.Index).T()
	}
	return arrays[o.Array].Slice(o.Index)
}
