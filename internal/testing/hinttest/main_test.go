// Package hinttest_test follows the advice in gpuelem's errors, and compares what it then gets
// with the answers that testdata/generate.py records.
package hinttest_test

import (
	"errors"
	"math"
	"math/cmplx"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var dev *elemwise.Device

func TestMain(m *testing.M) { devicetest.Main(m, &dev) }

func must[T any](value T, err error) T { return fixture.Must(value, err) }

type answers struct {
	Operands map[string]operands // by type
	Recipes  []recipe
	Advice   []advice
}

// operands has an array for each name that an input may have.
type operands map[string]fixture.Array

// call runs a kernel on the operands that its inputs name, or else on 19, and waits for its results.
func (o operands) call(k *elemwise.Kernel, args ...any) ([]*elemwise.Array, error) {
	for _, arg := range k.Args() {
		if a, isKnown := o[arg.Name]; arg.In && isKnown {
			array := must(elemwise.FromBytes(dev, must(dtype.Parse(a.Type)), a.Data, elemwise.OrderC, a.Shape...))
			args = append(args, elemwise.Named(arg.Name, array))
		} else if arg.In {
			args = append(args, elemwise.Named(arg.Name, 19))
		}
	}
	results, err := k.CallAll(args...)
	if err == nil {
		_, err = results[0].Bytes()
	}
	return results, err
}

// hintOf returns "" for an error that has none.
func hintOf(err error) string {
	if located, ok := errors.AsType[*elemwise.KernelError](err); ok {
		return located.Hint
	}
	return ""
}

func numbers(t dtype.Type, data []byte) (list []complex128) {
	if t.Kind() >= dtype.Float {
		return fixture.Numbers(t, data)
	}
	for _, text := range fixture.Texts(t, data) {
		list = append(list, must(strconv.ParseComplex(text, 128)))
	}
	return list
}

var margins = map[dtype.Type]float64{dtype.Float16: 2e-3, dtype.Float32: 3e-6, dtype.Float64: 1e-13}

// differences compares values, as closely as the coarser of the answer's type and the operands' allows.
// The result's own type has no say, or else a hint that loses precision would excuse itself.
func (o operands) differences(want fixture.Array, got *elemwise.Array) string {
	wantType, operandType := must(dtype.Parse(want.Type)), must(dtype.Parse(o["x"].Type))
	margin := max(margins[wantType.Real()], margins[operandType.Real()])
	wanted := numbers(wantType, want.Data)
	if got.DType().Real() == dtype.Float32 && operandType.Real() == dtype.Float32 {
		for i, z := range wanted {
			wanted[i] = complex128(complex64(z)) // which may overflow, as it does in C
		}
	}
	return cmp.Diff(want.Shape, got.Shape()) + cmp.Diff(wanted, numbers(got.DType(), must(got.Bytes())), cmp.Comparer(func(a, b complex128) bool {
		const tiny = 1e-37
		isNaN := func(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }
		return a == b || isNaN(a) && isNaN(b) || cmplx.Abs(a-b) <= tiny+margin*min(cmplx.Abs(a), cmplx.Abs(b))
	}))
}
