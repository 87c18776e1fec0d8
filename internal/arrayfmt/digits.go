package arrayfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/dtype"
)

// floatType is what printing needs to know of a floating-point type.
type floatType struct {
	size  int                     // bytes
	value func(uint64) float64    // of the given bits
	round func(x float64) float64 // to the nearest value of the type

	// From these magnitudes on, an array and a lone number get an exponent.
	arrayLimit, scalarLimit float64
}

var (
	half = floatType{
		size: 2, arrayLimit: 1e3, scalarLimit: 1e3,
		value: func(b uint64) float64 { return float64(dtype.F16(b).Float32()) },
		round: func(x float64) float64 { return float64(dtype.NewF16(x).Float32()) },
	}
	brain = floatType{
		size: 2, arrayLimit: 1e2, scalarLimit: 1e2,
		value: func(b uint64) float64 { return float64(dtype.BF16(b).Float32()) },
		round: func(x float64) float64 { return float64(dtype.NewBF16(x).Float32()) },
	}
	single = floatType{
		size: 4, arrayLimit: 1e6, scalarLimit: 1e6,
		value: func(b uint64) float64 { return float64(math.Float32frombits(uint32(b))) },
		round: func(x float64) float64 { return float64(float32(x)) },
	}
	double = floatType{
		size: 8, arrayLimit: 1e8, scalarLimit: 1e16,
		value: math.Float64frombits,
		round: func(x float64) float64 { return x },
	}
)

// floatTypes gives the type of an element, or of each part of a complex one.
var floatTypes = map[dtype.Type]floatType{
	dtype.Float16: half, dtype.BFloat16: brain,
	dtype.Float32: single, dtype.Complex64: single,
	dtype.Float64: double, dtype.Complex128: double,
}

func (f floatType) decode(data []byte) []float64 {
	values := make([]float64, 0, len(data)/f.size)
	for element := range slices.Chunk(data, f.size) {
		values = append(values, f.value(bits(element)))
	}
	return values
}

// notation is one of strconv's formats.
type notation byte

const (
	positional notation = 'f'
	scientific notation = 'e'
)

// numeral is a finite number, cut where its text may be padded.
type numeral struct {
	whole    string // with its sign
	fraction string
	exponent string // with its sign; empty in positional notation
}

// newNumeral rounds x to the given places after the point, or to as many as a
// float64 needs if that is negative.
func newNumeral(x float64, n notation, places int) numeral {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, byte(n), places, 64), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	return numeral{whole, fraction, exponent}
}

// shortest returns the numeral with the fewest digits that still reads back as x.
func (f floatType) shortest(x float64, n notation) numeral {
	if f.size < 8 {
		x = f.simplest(x)
	}
	return newNumeral(x, n, -1)
}

// simplest returns the decimal with the fewest digits that rounds to x. It goes
// by trial: strconv knows no 16-bit type, and breaks a float32's ties unlike NumPy.
func (f floatType) simplest(x float64) float64 {
	for places := 0; ; places++ {
		text := strconv.FormatFloat(x, 'e', places, 64)
		if nearest := parse(text); f.round(nearest) == x {
			return nearest
		}
		// Above a power of two the gap doubles, so a decimal further out may do.
		_, exponent, _ := strings.Cut(text, "e")
		step := math.Copysign(math.Pow10(int(parse(exponent))-places), x)
		if next := parse(strconv.FormatFloat(parse(text)+step, 'e', places, 64)); f.round(next) == x {
			return next
		}
	}
}

// parse reads a number that strconv wrote.
func parse(text string) float64 {
	x, _ := strconv.ParseFloat(text, 64)
	return x
}
