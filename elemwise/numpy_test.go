package elemwise_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/fixture"
)

type answers struct {
	Cases []struct {
		Name    string
		A, B    stored
		Results []struct {
			Expr, Match string
			Want        stored
		}
	}
	Ranges []struct {
		Bounds [3]float64
		Want   stored
	}
}

type stored struct {
	Type  string
	Shape []int
	Data  []byte
}

func (s stored) upload(t *testing.T) *elemwise.Array {
	t.Helper()
	return must(elemwise.FromBytes(dev, fixture.Type(t, s.Type), s.Data, elemwise.OrderC, s.Shape))
}

func as[T any](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(*new(T))))
}

// numbers decodes elements, or their parts, to values that cmp can compare and show.
func numbers(t dtype.Type, data []byte) (list []any) {
	for element := range slices.Chunk(data, t.Size()) {
		switch t {
		case dtype.Float16:
			list = append(list, float64(as[dtype.F16](element)[0].Float32()))
		case dtype.BFloat16:
			list = append(list, float64(as[dtype.BF16](element)[0].Float32()))
		case dtype.Float32:
			list = append(list, float64(as[float32](element)[0]))
		case dtype.Float64:
			list = append(list, as[float64](element)[0])
		case dtype.Complex64:
			list = append(list, numbers(dtype.Float32, element)...)
		case dtype.Complex128:
			list = append(list, numbers(dtype.Float64, element)...)
		default:
			list = append(list, fmt.Sprintf("%x", element))
		}
	}
	return list
}

// matching compares floats to the bit, by value, or within a few units in the last place.
func matching(match string, t dtype.Type) cmp.Option {
	// The step above 1 and the least step, times the steps allowed. 5 is CUDA's bound for erfc.
	step := map[dtype.Type][2]float64{
		dtype.Float16: {0x1p-10, 0x1p-24}, dtype.BFloat16: {0x1p-7, 0x1p-133},
		dtype.Float32: {4 * 0x1p-23, 4 * 0x1p-149}, dtype.Float64: {5 * 0x1p-52, 5 * 0x1p-1074},
	}[t]
	return cmp.Comparer(func(a, b float64) bool {
		if math.IsNaN(a) && math.IsNaN(b) || a == b && (match == "value" || math.Signbit(a) == math.Signbit(b)) {
			return true
		}
		return match == "ulps" && a != b && math.Abs(a-b) <= max(step[0]*min(math.Abs(a), math.Abs(b)), step[1])
	})
}

func TestValuesAgreeWithNumPy(t *testing.T) {
	for _, c := range fixture.Load[answers](t).Cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			// One kernel has all of a case's expressions, since compiling takes the time.
			var names, statements []string
			for i, r := range c.Results {
				names = append(names, fmt.Sprint("r", i))
				statements = append(statements, names[i]+" = "+r.Expr)
			}
			k := must(elemwise.NewKernel("a, b -> "+strings.Join(names, ", "), strings.Join(statements, "\n")))
			outputs, err := k.CallAll(c.A.upload(t), c.B.upload(t))
			noError(t, err)
			for i, r := range c.Results {
				got, want := outputs[i], fixture.Type(t, r.Want.Type)
				if got.DType() != want {
					t.Errorf("%s is %v, want %v", r.Expr, got.DType(), want)
					continue
				}
				diff := cmp.Diff(numbers(want, repeated(r.Want, got)), numbers(got.DType(), must(got.Bytes())), matching(r.Match, got.DType()))
				if diff != "" {
					t.Errorf("%s (-NumPy +got):\n%s", r.Expr, diff)
				}
			}
		})
	}
}

// repeated broadcasts an answer that depends on the column alone to got's shape.
func repeated(want stored, got *elemwise.Array) (data []byte) {
	size := got.DType().Size()
	for element := range slices.Chunk(want.Data, size) {
		data = append(data, slices.Repeat(element, got.Size()*size/len(want.Data))...)
	}
	return data
}

func TestArangeAgreesWithNumPy(t *testing.T) {
	t.Parallel()
	for _, r := range fixture.Load[answers](t).Ranges {
		to, b := fixture.Type(t, r.Want.Type), r.Bounds
		var got *elemwise.Array
		if to.Kind() == dtype.Float {
			got = must(elemwise.Arange(dev, to, b[0], b[1], b[2]))
		} else {
			got = must(elemwise.Arange(dev, to, int(b[0]), int(b[1]), int(b[2])))
		}
		if diff := cmp.Diff(numbers(to, r.Want.Data), numbers(to, must(got.Bytes()))) + cmp.Diff(r.Want.Shape, got.Shape()); diff != "" {
			t.Errorf("%v %v (-NumPy +got):\n%s", to, b, diff)
		}
	}
}

func TestEveryFloat16SurvivesARoundTrip(t *testing.T) {
	t.Parallel()
	var halves []dtype.F16
	var singles []float32
	for bits := range 1 << 16 {
		if h := dtype.F16(bits); !math.IsNaN(float64(h.Float32())) {
			halves, singles = append(halves, h), append(singles, h.Float32())
		}
	}
	wantElements(t, must(arrayOf(halves...).Convert(dtype.Float32)), singles...)

	// Midpoints test the ties, which a value that came from a half never is.
	for i, x := range singles[1:0x7c00] {
		mid := (singles[i] + x) / 2
		singles, halves = append(singles, mid), append(halves, dtype.NewF16(float64(mid)))
	}
	wantElements(t, must(arrayOf(singles...).Convert(dtype.Float16)), halves...)
}
