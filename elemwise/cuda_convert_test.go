package elemwise_test

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/elemwise"
)

// cvt is the PTX instruction from a float to an integer of some bits, as the ISA defines it.
// The result is extended to 64 bits.
func cvt(rounded float64, fromDouble, signed bool, bits uint) uint64 {
	top := new(big.Int).Lsh(big.NewInt(1), bits-1)
	low, end := big.NewInt(0), new(big.Int).Lsh(top, 1)
	if signed {
		low, end = new(big.Int).Neg(top), top
	}
	var n *big.Int
	switch {
	case math.IsNaN(rounded) && !fromDouble && bits == 32:
		n = big.NewInt(0)
	case math.IsNaN(rounded) && !signed:
		n = top
	case math.IsNaN(rounded) || big.NewFloat(rounded).Cmp(new(big.Float).SetInt(low)) < 0:
		n = low
	case big.NewFloat(rounded).Cmp(new(big.Float).SetInt(end)) >= 0:
		n = new(big.Int).Sub(end, big.NewInt(1))
	default:
		n, _ = big.NewFloat(rounded).Int(nil)
	}
	if signed {
		return uint64(n.Int64())
	}
	return n.Uint64()
}

func TestFloatToIntegerIntrinsicsFollowThePTXISA(t *testing.T) {
	t.Parallel()
	values := []float64{math.NaN()}
	for _, x := range []float64{0, 0.5, 1.5, 2.5, 0x1p31 - 128, 0x1p31 - 0.5, 0x1p31, 0x1p32 - 0.5, 0x1p32, 0x1p63 - 1024, 0x1p63, 0x1p64 - 2048, 0x1p64, 1e300, math.Inf(1)} {
		values = append(values, x, -x)
	}
	roundings := map[string]func(float64) float64{"rn": math.RoundToEven, "rz": math.Trunc, "rd": math.Floor, "ru": math.Ceil}
	targets := map[string]struct {
		signed bool
		bits   uint
	}{"int": {true, 32}, "uint": {false, 32}, "ll": {true, 64}, "ull": {false, 64}}

	var names []string
	var want [][]uint64
	body := []string{"out = 0;"}
	for _, from := range []string{"float", "double"} {
		for _, name := range []string{"int", "uint", "ll", "ull"} {
			for _, mode := range []string{"rn", "rz", "rd", "ru"} {
				intrinsic := fmt.Sprintf("__%s2%s_%s", from, name, mode)
				body = append(body, fmt.Sprintf("if (i == %d) out = %s(%s(x));", len(names), intrinsic, from))
				var row []uint64
				for _, x := range values {
					if from == "float" {
						x = float64(float32(x))
					}
					row = append(row, cvt(roundings[mode](x), from == "double", targets[name].signed, targets[name].bits))
				}
				names, want = append(names, intrinsic), append(want, row)
			}
		}
	}

	k := elemwise.MustCUDAKernel("int32 i, float64 x -> uint64 out", strings.Join(body, "\n"), "")
	got := must(elemwise.ToSlice[uint64](must(k.Call(counting[int32](len(names), 1), values))))
	for i, name := range names {
		if diff := cmp.Diff(want[i], got[i*len(values):][:len(values)]); diff != "" {
			t.Errorf("%s of %v (-want +got):\n%s", name, values, diff)
		}
	}
}

// The language's own conversions must not inherit what cvt does with a NaN.
func TestANaNConvertsToZeroInEveryInteger(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("x, f -> out", "out = int32(x) != 0 or uint32(x) != 0 or int64(x) != 0 or uint64(x) != 0 or int8(x) != 0 or int64(f) != 0 or uint64(f) != 0")
	wantElements(t, must(k.Call(arrayOf(math.NaN(), 1), arrayOf(float32(math.NaN()), 0))), false, true)
}
