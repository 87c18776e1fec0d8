// Package functest_test compares functions that are written in the kernel language, the user's and the prelude's,
// with the answers of NumPy and SciPy that testdata/generate.py records.
package functest_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

func must[T any](value T, err error) T { return fixture.Must(value, err) }

type answers struct {
	Language, Control, Composites []kernelCase
	Ready                         []readyCase
	Order                         orderAnswers
}

type kernelCase struct {
	Name, Kind, Signature, Body string
	Calls                       []call
}

type call struct {
	Inputs  map[string]fixture.Array
	Outputs []fixture.Array

	isExact bool                                  // floats must be equal
	on      *elemwise.Device                      // if not dev
	arrange func(*elemwise.Array) *elemwise.Array // if set, it gives each input another layout
}

func (c call) operands(t *testing.T) (operands []any) {
	t.Helper()
	on := dev
	if c.on != nil {
		on = c.on
	}
	for name, a := range c.Inputs {
		array := must(elemwise.FromBytes(on, fixture.Type(t, a.Type), a.Data, elemwise.OrderC, a.Shape...))
		if c.arrange != nil {
			array = c.arrange(array)
		}
		if name == "where" {
			operands = append(operands, elemwise.Where(array))
		} else {
			operands = append(operands, elemwise.Named(name, array))
		}
	}
	return operands
}

// check makes the call, and compares all that it gives.
func (c call) check(t *testing.T, k *elemwise.Kernel, options ...any) {
	t.Helper()
	results, err := k.CallAll(append(c.operands(t), options...)...)
	fixture.NoError(t, err)
	for i, want := range c.Outputs {
		if diff := c.differences(t, want, results[i]); diff != "" {
			t.Errorf("output %s of %s (-want +got):\n%s", k.Outputs()[i], want.Type, diff)
		}
	}
}

func (c kernelCase) run(t *testing.T) {
	t.Parallel()
	k, err := elemwise.NewKernel(c.Signature, c.Body)
	fixture.NoError(t, err)
	for _, call := range fixture.Sample(1, c.Calls) {
		call.check(t, k)
		if got := must(k.Explain(call.operands(t)...)).Kind; c.Kind != "" && got != c.Kind {
			t.Errorf("it ran as a %s kernel, want %s", got, c.Kind)
		}
	}
}

var tolerances = map[dtype.Type]float64{dtype.Float16: 4e-3, dtype.Float32: 1e-5, dtype.Float64: 1e-12}

func (c call) differences(t *testing.T, want fixture.Array, got *elemwise.Array) string {
	t.Helper()
	gotType := got.DType()
	diff := cmp.Diff([]any{want.Type, want.Shape}, []any{gotType.String(), got.Shape()}, cmpopts.EquateEmpty())
	if diff != "" {
		return diff
	}
	data, err := got.Bytes()
	fixture.NoError(t, err)
	if gotType.Kind() < dtype.Float {
		return cmp.Diff(fixture.Texts(gotType, want.Data), fixture.Texts(gotType, data))
	}
	parts := func(data []byte) (list []float64) {
		for _, z := range fixture.Numbers(gotType, data) {
			list = append(list, real(z), imag(z))
		}
		return list
	}
	tolerance := tolerances[gotType.Real()]
	if c.isExact {
		tolerance = 0
	}
	return cmp.Diff(parts(want.Data), parts(data), cmpopts.EquateApprox(tolerance, tolerance), cmpopts.EquateNaNs())
}
