package operand

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// number is a weak scalar, or an element of a list.
type number struct {
	text  string
	value any // a bool, *big.Int, float64 or complex128
}

var (
	errNotANumber = errors.New("not a number")
	decimal       = regexp.MustCompile(`^[+-]?\d+$`)
	leadingNaN    = regexp.MustCompile(`^(\(?)[+-]nan`)
)

// parseNumber reads a number or a truth value, as Python or Go would write it.
func parseNumber(text string) (number, error) {
	lower := leadingNaN.ReplaceAllString(strings.ToLower(text), "${1}nan") // strconv allows NaN no sign
	if lower == "true" || lower == "false" {
		return number{text, lower == "true"}, nil
	}

	base := 0
	if decimal.MatchString(lower) {
		base = 10 // 010 is not octal
	}
	if n, ok := new(big.Int).SetString(lower, base); ok {
		if !n.IsInt64() && !n.IsUint64() {
			return number{}, fmt.Errorf("%.40s does not fit in 64 bits: add .0 to make it a float", text)
		}
		return number{text, n}, nil
	}

	var v any
	v, err := strconv.ParseFloat(lower, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		v, err = strconv.ParseComplex(strings.NewReplacer("j", "i", " + ", "+", " - ", "-").Replace(lower), 128)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return number{}, fmt.Errorf("%.40s is too large for float64", text)
	case err != nil:
		return number{}, fmt.Errorf("%.40q is %w", text, errNotANumber)
	}
	return number{text, v}, nil
}

// typed returns the scalar that TYPE(number) stands for.
func (n number) typed(t dtype.Type) (scalar.Value, error) {
	if !n.put(make([]byte, t.Size()), t) {
		return scalar.Value{}, n.errRange(t)
	}
	v, _ := scalar.From(n.value)
	return v.To(t, dtype.SameKind)
}

func (n number) errRange(t dtype.Type) error { return fmt.Errorf("%s does not fit in %s", n.text, t) }

// defaultType returns the type that NumPy gives an array of this number alone.
func (n number) defaultType() dtype.Type {
	switch v := n.value.(type) {
	case bool:
		return dtype.Bool
	case *big.Int:
		if v.IsInt64() {
			return dtype.Int64
		}
		return dtype.Uint64
	case float64:
		return dtype.Float64
	default:
		return dtype.Complex128
	}
}

// put stores n in an element of type t, and reports whether it fits. A float type
// may round it, but not to infinity; any other type must hold it exactly.
func (n number) put(element []byte, t dtype.Type) bool {
	z := n.complex()
	switch t.Kind() {
	case dtype.Complex:
		part := t.Real()
		return PutFloat(element, part, real(z)) && PutFloat(element[part.Size():], part, imag(z))
	case dtype.Float:
		return imag(z) == 0 && PutFloat(element, t, real(z))
	}

	whole, ok := n.value.(*big.Int)
	if !ok {
		x := real(z)
		if imag(z) != 0 || x != math.Trunc(x) || math.IsInf(x, 0) {
			return false
		}
		whole, _ = big.NewFloat(x).Int(nil)
	}
	v, err := scalar.From(whole)
	copy(element[:t.Size()], binary.LittleEndian.AppendUint64(nil, v.Bits[0]))
	return err == nil && v.Fits(t)
}

func (n number) complex() complex128 {
	switch v := n.value.(type) {
	case *big.Int:
		x, _ := v.Float64()
		return complex(x, 0)
	case float64:
		return complex(v, 0)
	case complex128:
		return v
	}
	if n.value == true {
		return 1
	}
	return 0
}

// PutFloat rounds x into an element, and reports whether it did not overflow.
func PutFloat(element []byte, t dtype.Type, x float64) bool {
	var stored float32
	switch t {
	case dtype.Float16:
		h := dtype.NewF16(x)
		binary.LittleEndian.PutUint16(element, uint16(h))
		stored = h.Float32()
	case dtype.BFloat16:
		h := dtype.NewBF16(x)
		binary.LittleEndian.PutUint16(element, uint16(h))
		stored = h.Float32()
	case dtype.Float32:
		stored = float32(x)
		binary.LittleEndian.PutUint32(element, math.Float32bits(stored))
	default:
		binary.LittleEndian.PutUint64(element, math.Float64bits(x))
	}
	return !math.IsInf(float64(stored), 0) || math.IsInf(x, 0)
}
