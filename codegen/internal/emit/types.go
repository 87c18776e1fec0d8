package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

var cTypes = map[dtype.Type]string{
	dtype.Bool: "bool",
	dtype.Int8: "i8", dtype.Int16: "i16", dtype.Int32: "i32", dtype.Int64: "i64",
	dtype.Uint8: "u8", dtype.Uint16: "u16", dtype.Uint32: "u32", dtype.Uint64: "u64",
	dtype.Float16: "f16", dtype.BFloat16: "bf16", dtype.Float32: "float", dtype.Float64: "double",
	dtype.Complex64: "c64", dtype.Complex128: "c128",
}

// computeType is the C type of a value in the body.
func computeType(t dtype.Type) string { return cTypes[ir.ComputeType(t)] }

// storedType is the C type of an element in memory. A bool is a byte there, since
// C leaves a bool that is neither 0 nor 1 undefined.
func storedType(t dtype.Type) string {
	if t == dtype.Bool {
		return "u8"
	}
	return cTypes[t]
}

// StoredType is storedType, for a skeleton.
func StoredType(t dtype.Type) string { return storedType(t) }

var infinities = map[dtype.Type]uint64{
	dtype.Float16: 0x7c00, dtype.BFloat16: 0x7f80, dtype.Float32: 0x7f800000, dtype.Float64: 0x7ff0000000000000,
}

// KeyOrder spells the device's struct of that name, which puts elements of a real type in order.
func KeyOrder(t dtype.Type) string {
	isSigned := t.Kind() == dtype.Signed || t.Kind() == dtype.Float
	return fmt.Sprintf("KeyOrder<u%d, %t, %#x>", 8*t.Size(), isSigned, infinities[t])
}

// literal spells a constant so that C gives it exactly its type.
func literal(c *ir.Const) string {
	switch t := ir.ComputeType(c.DType); {
	case t == dtype.Bool:
		return strconv.FormatBool(c.Int != 0)
	case t.Kind() == dtype.Float:
		return floatLiteral(c.Float, t)
	case t.Kind() == dtype.Complex:
		parts := floatLiteral(c.Float, t.Real()) + ", " + floatLiteral(c.Imag, t.Real())
		if strings.Contains(parts, "(") { // infinity and NaN are calls
			return call("complex_of<"+cTypes[t.Real()]+">", parts).text
		}
		return cTypes[t] + "{" + parts + "}"
	case t == dtype.Uint32:
		return fmt.Sprint(c.Int, "U")
	case t == dtype.Uint64:
		return fmt.Sprint(c.Int, "ULL")
	case int64(c.Int) == math.MinInt64:
		return "i64(1ULL << 63)"
	case t == dtype.Int64:
		return fmt.Sprint(int64(c.Int), "LL")
	case t == dtype.Int32 && int64(c.Int) != math.MinInt32:
		return fmt.Sprint(int64(c.Int))
	default:
		return fmt.Sprintf("%s(%d)", cTypes[t], int64(c.Int))
	}
}

func floatLiteral(x float64, t dtype.Type) string {
	suffix, bits := "", 64
	special := "double(%s())"
	if t == dtype.Float32 {
		x = float64(float32(x))
		suffix, bits = "f", 32
		special = "%s()"
	}
	switch {
	case math.IsNaN(x):
		return fmt.Sprintf(special, "not_a_number")
	case math.IsInf(x, 1):
		return fmt.Sprintf(special, "infinity")
	case math.IsInf(x, -1):
		return "-" + fmt.Sprintf(special, "infinity")
	}
	text := strconv.FormatFloat(x, 'g', -1, bits)
	// A compiler may read a float's digits as a double first, and round twice.
	if asDouble, _ := strconv.ParseFloat(text, 64); bits == 32 && float32(asDouble) != float32(x) {
		text = strconv.FormatFloat(x, 'g', -1, 64)
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + suffix
}
