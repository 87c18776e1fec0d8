// Package hosttest passes real gonum matrices and Gorgonia tensors through host views.
package hosttest

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var (
	dev    *elemwise.Device
	negate = elemwise.MustKernel("", "out = -x")
)

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

func TestGonum(t *testing.T) {
	whole := mat.NewDense(3, 4, tensor.Range(tensor.Float64, 0, 12).([]float64))
	part := whole.Slice(1, 3, 1, 4).(*mat.Dense)
	x, err := elemwise.FromHost(dev, elemwise.HostMatrix(part.RawMatrix()))
	fixture.NoError(t, err)

	want := mat.DenseCopyOf(whole)
	want.Slice(0, 3, 0, 2).(*mat.Dense).Copy(mat.DenseCopyOf(part.T()))
	fixture.NoError(t, x.T().CopyTo(t.Context(), elemwise.HostMatrix(whole.Slice(0, 3, 0, 2).(*mat.Dense).RawMatrix())))
	if diff := cmp.Diff(want.RawMatrix(), whole.RawMatrix()); diff != "" {
		t.Errorf("the matrix (-want +got):\n%s", diff)
	}
}

// elements asks the tensor itself for each, in C order.
func elements(t *testing.T, d *tensor.Dense) (list []float32) {
	t.Helper()
	shape := d.Shape()
	for i := range shape.TotalSize() {
		index := make([]int, len(shape))
		for axis, n := range slices.Backward(shape) {
			index[axis], i = i%n, i/n
		}
		element, err := d.At(index...)
		fixture.NoError(t, err)
		list = append(list, element.(float32))
	}
	return list
}

func TestTensor(t *testing.T) {
	counting := func(shape ...int) *tensor.Dense {
		return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(tensor.Range(tensor.Float32, 1, 1+tensor.Shape(shape).TotalSize())))
	}
	sliced := func(d *tensor.Dense, parts ...tensor.Slice) *tensor.Dense {
		view, err := d.Slice(parts...)
		fixture.NoError(t, err)
		return view.(*tensor.Dense)
	}
	transposed := counting(2, 3, 4)
	fixture.NoError(t, transposed.T(2, 0, 1))
	for name, d := range map[string]*tensor.Dense{
		"plain": counting(2, 3), "transposed": transposed, "a row": counting(1, 4), "a column": counting(4, 1),
		"sliced":                  sliced(counting(4, 6), tensor.S(1, 3), tensor.S(0, 6, 2)),
		"a sliced column":         sliced(counting(4, 6), nil, tensor.S(2)),
		"a column, columns first": tensor.New(tensor.WithShape(6, 1), tensor.AsFortran(tensor.Range(tensor.Float32, 0, 6))),
		"columns first":           tensor.New(tensor.WithShape(2, 3), tensor.AsFortran(tensor.Range(tensor.Float32, 0, 6))),
	} {
		t.Run(name, func(t *testing.T) {
			want := elements(t, d)
			view := elemwise.HostView(d.Float32s(), d.Shape(), d.Strides())
			x, err := elemwise.FromHost(dev, view)
			fixture.NoError(t, err)
			got, err := elemwise.ToSlice[float32](x)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v; on the device (-want +got):\n%s", err, diff)
			}

			fixture.NoError(t, negate.Run(x, x, elemwise.Generic()))
			fixture.NoError(t, x.CopyTo(t.Context(), view))
			for i := range want {
				want[i] = -want[i]
			}
			if diff := cmp.Diff(want, elements(t, d)); diff != "" {
				t.Errorf("back in the tensor (-want +got):\n%s", diff)
			}
		})
	}
}
