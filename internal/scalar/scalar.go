// Package scalar turns Go numbers into the bytes of launch parameters.
package scalar

import (
	"fmt"
	"math"
	"math/big"

	"github.com/gpuelem/gpuelem/dtype"
)

// Value is one number.
type Value struct {
	DType dtype.Type
	Weak  bool      // like a Python scalar, it takes the type of what it meets
	Bits  [2]uint64 // its bytes, little-endian; an integer is extended to 64 bits
}

// From returns the Value of a Go number, or the zero Value for anything else.
func From(x any) (Value, error) {
	switch x := x.(type) {
	case Value:
		return x, nil
	case bool:
		v := Value{DType: dtype.Bool}
		if x {
			v.Bits[0] = 1
		}
		return v, nil
	case int:
		return integer(x).weak(), nil
	case *big.Int:
		return fromBig(x)
	case float64:
		return inexact(dtype.Float64, complex(x, 0)).weak(), nil
	case complex128:
		return inexact(dtype.Complex128, x).weak(), nil
	case int8:
		return integer(x), nil
	case int16:
		return integer(x), nil
	case int32:
		return integer(x), nil
	case int64:
		return integer(x), nil
	case uint:
		return integer(x), nil
	case uint8:
		return integer(x), nil
	case uint16:
		return integer(x), nil
	case uint32:
		return integer(x), nil
	case uint64:
		return integer(x), nil
	case dtype.F16:
		return integer(x), nil
	case dtype.BF16:
		return integer(x), nil
	case float32:
		return inexact(dtype.Float32, complex(float64(x), 0)), nil
	case complex64:
		return inexact(dtype.Complex64, complex128(x)), nil
	}
	return Value{}, nil
}

func fromBig(n *big.Int) (Value, error) {
	switch {
	case n == nil:
		return Value{}, nil
	case n.IsInt64():
		return integer(n.Int64()).weak(), nil
	case n.IsUint64():
		return integer(n.Uint64()).weak(), nil
	}
	return Value{}, fmt.Errorf("an integer of %d bits fits in no type: pass a float", n.BitLen())
}

func (v Value) weak() Value {
	v.Weak = true
	return v
}

// integerBits has the half types too, which Go holds as their bits.
type integerBits interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | dtype.F16 | dtype.BF16
}

func integer[T integerBits](n T) Value {
	return Value{DType: dtype.Of[T](), Bits: [2]uint64{uint64(n)}}
}

// inexact rounds z to a float or complex type.
func inexact(t dtype.Type, z complex128) Value {
	single := func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }
	v := Value{DType: t}
	switch t {
	case dtype.Float16:
		v.Bits[0] = uint64(dtype.NewF16(real(z)))
	case dtype.BFloat16:
		v.Bits[0] = uint64(dtype.NewBF16(real(z)))
	case dtype.Float32:
		v.Bits[0] = single(real(z))
	case dtype.Complex64:
		v.Bits[0] = single(real(z)) | single(imag(z))<<32
	default:
		v.Bits = [2]uint64{math.Float64bits(real(z)), math.Float64bits(imag(z))}
	}
	return v
}

func (v Value) number() complex128 {
	single := func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }
	switch low := v.Bits[0]; {
	case v.DType.Kind() == dtype.Signed:
		return complex(float64(int64(low)), 0)
	case v.DType.Kind() < dtype.Float:
		return complex(float64(low), 0)
	case v.DType == dtype.Float16:
		return complex(float64(dtype.F16(low).Float32()), 0)
	case v.DType == dtype.BFloat16:
		return complex(float64(dtype.BF16(low).Float32()), 0)
	case v.DType == dtype.Float32 || v.DType == dtype.Complex64:
		return complex(single(low), single(low>>32))
	default:
		return complex(math.Float64frombits(low), math.Float64frombits(v.Bits[1]))
	}
}

// To converts v, if the rule allows it. A weak value converts to any type of its
// kind or a later one. An integer must fit.
func (v Value) To(t dtype.Type, rule dtype.Casting) (Value, error) {
	switch {
	case v.Weak && dtype.PromoteWeak(t, v.DType.Kind()) != t, !v.Weak && !dtype.CanCast(v.DType, t, rule):
		return v, fmt.Errorf("converting %s to %s could lose its value", v, t)
	case t.Kind() >= dtype.Float:
		return inexact(t, v.number()), nil
	case !v.Fits(t):
		return v, fmt.Errorf("%s does not fit in %s", v, t)
	}
	return Value{DType: t, Bits: v.Bits}, nil
}

// Fits reports whether the integer v is in the range of an integer type, or of bool. Of a
// float, the whole part counts.
func (v Value) Fits(t dtype.Type) bool {
	bits, negative := 8*t.Size(), v.Sign() < 0
	switch {
	case v.DType.Kind() == dtype.Float:
		low, whole := 0.0, math.Trunc(real(v.number()))
		if t.Kind() == dtype.Signed {
			low = -math.Ldexp(1, bits-1)
		}
		return low <= whole && whole < low+math.Ldexp(1, bits)
	case t == dtype.Bool:
		return v.Bits[0] <= 1
	case t.Kind() != dtype.Signed:
		return !negative && v.Bits[0]>>bits == 0
	case negative:
		return ^v.Bits[0]>>(bits-1) == 0
	default:
		return v.Bits[0]>>(bits-1) == 0
	}
}

// Sign returns -1 for a negative integer, and 1 for any other.
func (v Value) Sign() int {
	if v.DType.Kind() == dtype.Signed && int64(v.Bits[0]) < 0 {
		return -1
	}
	return 1
}

// String gives the number, and its type unless it is weak.
func (v Value) String() string {
	var number any
	switch v.DType.Kind() {
	case dtype.Boolean:
		number = v.Bits[0] != 0
	case dtype.Signed:
		number = int64(v.Bits[0])
	case dtype.Unsigned:
		number = v.Bits[0]
	case dtype.Float:
		return fmt.Sprintf("%s(%v)", v.DType, real(v.number()))
	default:
		number = v.number()
	}
	if v.Weak {
		return fmt.Sprint(number)
	}
	return fmt.Sprintf("%s(%v)", v.DType, number)
}
