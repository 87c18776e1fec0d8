package dtype

import (
	"math"
	"strconv"

	"github.com/x448/float16"
)

// F16 holds the bits of an IEEE 754 half-precision number: an element of a
// [Float16] array.
type F16 uint16

// NewF16 rounds x to the nearest float16, with ties to even.
func NewF16(x float64) F16 {
	// Rounding to odd on the way keeps the second rounding from seeing a false tie.
	near := float32(x)
	bits := math.Float32bits(near)
	if float64(near) != x && !math.IsNaN(x) {
		if math.Abs(float64(near)) > math.Abs(x) {
			bits--
		}
		bits |= 1
	}
	return F16(float16.Fromfloat32(math.Float32frombits(bits)))
}

// Float32 returns the value of h, exactly.
func (h F16) Float32() float32 { return float16.Float16(h).Float32() }

// String formats the value of h, not its bits.
func (h F16) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', 5, 32) }

// BF16 holds the upper 16 bits of a float32: an element of a [BFloat16] array.
type BF16 uint16

// NewBF16 rounds x to float32 and then to the nearest bfloat16, with ties to
// even, as ml_dtypes does.
func NewBF16(x float64) BF16 {
	bits := math.Float32bits(float32(x))
	if math.IsNaN(x) {
		return BF16(bits>>16 | 0x40)
	}
	return BF16((bits + 0x7fff + bits>>16&1) >> 16)
}

// Float32 returns the value of h, exactly.
func (h BF16) Float32() float32 { return math.Float32frombits(uint32(h) << 16) }

// String formats the value of h, not its bits.
func (h BF16) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', 4, 32) }
