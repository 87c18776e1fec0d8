package elemwise_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

type answers struct {
	Cases []struct {
		Name    string
		A, B    fixture.Array
		Results []struct {
			Expr string
			Want fixture.Array
		}
	}
	Calls []struct {
		Ufunc, Method, DType, Casting string
		Inputs, Index, Want           []fixture.Array
		Out, Where                    *fixture.Array
	}
	Ranges []struct {
		Bounds [3]float64
		Want   fixture.Array
	}
}

func upload(t *testing.T, arrays ...fixture.Array) (operands []any) {
	t.Helper()
	for _, a := range arrays {
		operands = append(operands, must(elemwise.FromBytes(dev, fixture.Type(t, a.Type), a.Data, elemwise.OrderC, a.Shape...)))
	}
	return operands
}

// wantAnswer compares an array's type, shape and bits with NumPy's.
func wantAnswer(t *testing.T, what string, want fixture.Array, got *elemwise.Array) {
	t.Helper()
	diff := cmp.Diff(
		[]any{want.Type, want.Shape, fixture.Texts(fixture.Type(t, want.Type), want.Data)},
		[]any{got.DType().String(), got.Shape(), fixture.Texts(got.DType(), must(got.Bytes()))})
	if diff != "" {
		t.Errorf("%s (-NumPy +got):\n%s", what, diff)
	}
}

func TestValuesAgreeWithNumPy(t *testing.T) {
	for _, c := range fixture.Sample(8, fixture.Load[answers](t).Cases) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			// One kernel has all of a case's expressions, since compiling takes the time.
			var names, statements []string
			for i, r := range c.Results {
				names = append(names, fmt.Sprint("r", i))
				statements = append(statements, names[i]+" = "+r.Expr)
			}
			k := must(elemwise.NewKernel("a, b -> "+strings.Join(names, ", "), strings.Join(statements, "\n")))
			outputs, err := k.CallAll(upload(t, c.A, c.B)...)
			noError(t, err)
			for i, r := range c.Results {
				wantAnswer(t, r.Expr, r.Want, outputs[i])
			}
		})
	}
}

func TestCallOptionsAgreeWithNumPy(t *testing.T) {
	for _, c := range fixture.Sample(10, fixture.Load[answers](t).Calls) {
		t.Run(c.Ufunc+" "+c.Method, func(t *testing.T) {
			t.Parallel()
			k, args := elemwise.Ufunc(c.Ufunc), upload(t, c.Inputs...)
			if c.DType != "" {
				args = append(args, elemwise.DType(fixture.Type(t, c.DType)))
			}
			if c.Casting != "" {
				args = append(args, elemwise.Casting(must(dtype.ParseCasting(c.Casting))))
			}
			if c.Out != nil {
				args = append(args, elemwise.Named("out", upload(t, *c.Out)[0]))
			}
			if c.Where != nil {
				args = append(args, elemwise.Where(upload(t, *c.Where)[0]))
			}
			var outputs []*elemwise.Array
			switch c.Method {
			case "at":
				outputs = append(outputs, args[0].(*elemwise.Array))
				noError(t, k.At(outputs[0], upload(t, c.Index...), args[1:]...))
			case "outer":
				outputs = must(k.OuterAll(args...))
			default:
				outputs = must(k.CallAll(args...))
			}
			for i, want := range c.Want {
				wantAnswer(t, k.Outputs()[i], want, outputs[i])
			}
		})
	}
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
		wantAnswer(t, fmt.Sprint(to, b), r.Want, got)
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
