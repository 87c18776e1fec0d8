package kind_test

import (
	"errors"
	"math"
	"testing"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestAPrimitiveGetsOnlyTheTypesThatItDeclares(t *testing.T) {
	const f32 = dtype.Float32
	k := &kind.Kernel{Kernel: fixture.Must(check.Declare("a, b -> out"))}
	start := func(b kind.Operand) (it kind.Iterator, err error) {
		operands := []kind.Operand{{DType: f32}, b, {}}
		if it.Checked, err = kind.Declare(k, operands, f32, f32, f32); err == nil {
			err = it.Start(nil, operands)
		}
		return it, err
	}

	it := fixture.Must(start(kind.Operand{DType: dtype.Int64, Scalar: true, Weak: true, Bits: [2]uint64{2}}))
	if got := math.Float32frombits(uint32(it.Operands[1].Bits[0])); got != 2 {
		t.Errorf("the weak 2 arrives as %v", got)
	}
	for _, b := range []kind.Operand{{DType: dtype.Int8}, {DType: dtype.Complex128, Scalar: true, Weak: true}} {
		if _, err := start(b); !errors.Is(err, kind.ErrType) {
			t.Errorf("an operand of %s gave %v", b.DType, err)
		}
	}
}
