package elemwise_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/tracedriver"
)

// kernelsOfEveryKind are made anew each time, so that they remember no call.
var kernelsOfEveryKind = []func() *elemwise.Kernel{
	func() *elemwise.Kernel { return elemwise.MustKernel("", "out = a + b") },
	func() *elemwise.Kernel { return elemwise.Ufunc("sum") },
	func() *elemwise.Kernel { return elemwise.Ufunc("cumsum") },
	func() *elemwise.Kernel { return elemwise.Ufunc("var") },
	func() *elemwise.Kernel { return elemwise.Ufunc("add").Folded(elemwise.MethodReduce) },
	func() *elemwise.Kernel { return elemwise.Ufunc("add").Folded(elemwise.MethodReduceAt) },
	func() *elemwise.Kernel { return elemwise.MustKernel("x[n], w[n], k -> y", "y = max(x*w) * k") },
	func() *elemwise.Kernel { return elemwise.MustKernel("x[m,n] -> y, z[m,n]", "y = sum(x); z = 2*x") },
	func() *elemwise.Kernel { return elemwise.MustKernel("a[m,n], x[n] -> y[m]", "y = a @ x") },
	func() *elemwise.Kernel { return elemwise.Ufunc("topk") },
	func() *elemwise.Kernel { return elemwise.Ufunc("take") },
}

// callDrawer makes calls that are often wrong, and often differ from the last in just one option.
type callDrawer struct {
	*rand.Rand
	dev      *elemwise.Device
	operands []any
}

func (d *callDrawer) array(t dtype.Type, shape []int) *elemwise.Array {
	switch d.IntN(8) {
	case 0:
		shape = shape[d.IntN(len(shape)+1):]
	case 1:
		return must(elemwise.Empty(d.dev, t, shape...)).Transpose()
	}
	return must(elemwise.Empty(d.dev, t, shape...))
}

func (d *callDrawer) next(k *elemwise.Kernel) []any {
	if d.operands == nil || d.IntN(4) == 0 {
		shape := make([]int, d.IntN(4))
		for axis := range shape {
			shape[axis] = []int{3, 3, 3, 3, 1, 0, 40}[d.IntN(7)]
		}
		d.operands = nil
		for _, arg := range k.Args() {
			if arg.In && !arg.Optional || d.IntN(5) == 0 {
				d.operands = append(d.operands, elemwise.Named(arg.Name, d.array(dtype.Int64, shape)))
			}
		}
	}
	args := slices.Clone(d.operands)
	if slices.Contains(k.Outputs(), "values") {
		args = append(args, elemwise.Dim("k", d.IntN(3)))
	}
	for range d.IntN(3) {
		axis := d.IntN(5) - 2
		args = append(args, []any{
			elemwise.Axis(axis), elemwise.Axis(axis, 0), elemwise.Axis(), elemwise.AllAxes(), elemwise.KeepDims(),
			elemwise.Shape(2, axis+2), elemwise.OrderF, elemwise.DType(dtype.Float32), elemwise.Generic(), elemwise.Initial(1),
		}[d.IntN(10)])
	}
	return args
}

// traceAddress matches what differs between two calls that do the same work.
var traceAddress = regexp.MustCompile(`\b100[0-9a-f]{8}\b|^launch \d+`)

func TestACallDoesNotDependOnTheOnesBeforeIt(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	d := must(elemwise.OpenWith(tracedriver.New(&log), tracedriver.Compiler{}, elemwise.WithCacheDir("")))
	defer d.Close()
	trace := func(k *elemwise.Kernel, args []any) (lines []string, err error) {
		log.Reset()
		results, err := k.CallAll(args...)
		for line := range strings.Lines(log.String()) {
			if !strings.HasPrefix(line, "zero") { // since statuses are cleared many at a time
				lines = append(lines, traceAddress.ReplaceAllString(line, ""))
			}
		}
		for _, a := range results {
			lines = append(lines, fmt.Sprint(a.DType(), a.Shape(), a.Strides()))
		}
		return append(lines, fmt.Sprint(err)), err
	}

	for i, newKernel := range kernelsOfEveryKind {
		k, drawer, ran := newKernel(), callDrawer{Rand: rand.New(rand.NewPCG(1, uint64(i))), dev: d}, 0
		for call := range 200 {
			args := drawer.next(k)
			want, _ := trace(newKernel(), args)
			got, err := trace(k, args)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("kernel %d, call %d (-new kernel +used one):\n%s", i, call, diff)
			}
			if err == nil {
				ran++
			} else if !errors.Is(err, elemwise.ErrShape) && !errors.Is(err, elemwise.ErrArgs) && !errors.Is(err, elemwise.ErrType) {
				t.Errorf("kernel %d, call %d: the error is of no kind: %v", i, call, err)
			}
		}
		if ran < 5 {
			t.Errorf("kernel %d ran only %d calls", i, ran)
		}
	}
}
