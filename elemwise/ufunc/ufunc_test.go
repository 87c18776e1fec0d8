package ufunc_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

func arrayOf[T dtype.Element](values ...T) *elemwise.Array {
	return must(elemwise.FromSlice(dev, values))
}

// wantPrinted compares what a call gave, or its error, with a text.
func wantPrinted(t *testing.T, want string, k *elemwise.Kernel, args ...any) {
	t.Helper()
	out, err := k.Call(args...)
	got := fmt.Sprint(err)
	if err == nil {
		got = fmt.Sprint(out.DType(), " ", out)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOptionalInputs(t *testing.T) {
	t.Parallel()
	x := arrayOf(-1.25, 2.5, math.Inf(1))
	wantPrinted(t, "float64 [-1.  2. inf]", ufunc.Round, x)
	wantPrinted(t, "float64 [-1.2  2.5  inf]", ufunc.Around, x, 1)
	wantPrinted(t, "float64 [-1.25  2.    2.  ]", ufunc.Clip, x, nil, 2)
	wantPrinted(t, "float64 [0.  2.5 inf]", ufunc.Clip, elemwise.Named("max", nil), x, 0)
	wantPrinted(t, "float64 [-1.25  2.5   9.  ]", ufunc.NanToNum, x, elemwise.Named("posinf", 9))
	wantPrinted(t, "bool [False  True False]", ufunc.Isclose, x, 2, 0.25)
	wantPrinted(t, "too many operands: the kernel's inputs are x, decimals; to give the outputs too, use Run", ufunc.Round, x, 1, x)

	// The last operands of Run are the outputs, however many inputs come before them.
	for _, args := range [][]any{{x, 1, x}, {x, 1, x}, {x, x}, {x, x}, {x, nil, x}} {
		noError(t, ufunc.Round.Run(args...))
	}
	wantPrinted(t, "float64 [-1.  2. inf]", ufunc.Positive, x)
	const want = "Run takes all of min, max or none before the output, with nil for one left out; or name them"
	if diff := cmp.Diff(want, fmt.Sprint(ufunc.Clip.Run(x, x, x))); diff != "" {
		t.Errorf("with no output (-want +got):\n%s", diff)
	}
}

func TestScalarOperandsActAsLiteralsDo(t *testing.T) {
	t.Parallel()
	bytes, edges := arrayOf[uint8](0, 9, 255), arrayOf(math.Copysign(0, -1), math.Inf(-1), 9)
	wantPrinted(t, "uint8 [  0   9 255]", ufunc.Clip, bytes, -5, new(big.Int).SetUint64(1<<63))
	wantPrinted(t, "uint8 [  3   9 255]", ufunc.Clip, bytes, 3, 300)
	if _, err := ufunc.Clip.Call(bytes, 256, 300); !errors.Is(err, elemwise.ErrType) {
		t.Errorf("a low bound above every uint8 gave %v", err)
	}
	wantPrinted(t, "float64 [-0. nan  3.]", ufunc.Power, edges, 0.5)
	wantPrinted(t, "float64 [ 0. inf 81.]", ufunc.Power, edges, 2)
	wantPrinted(t, "float64 [ -0. -inf   9.]", ufunc.Power, edges, 1)
	wantPrinted(t, "float64 [ 0. inf]", ufunc.Power, edges.Slice(":2"), 4)
	wantPrinted(t, "float64 [-inf  -0.]", ufunc.Power, edges.Slice(":2"), -1)
	power := elemwise.MustKernel("", "out = z**k")
	wantPrinted(t, "complex128 [0.+2.j]", power, arrayOf(-4+0i), 0.5)
	wantPrinted(t, "complex128 [0.-0.j]", power, arrayOf(complex(math.Inf(1), 1)), -1)
	wantPrinted(t, "complex128 [-2.+2.j]", power, arrayOf(1+1i), 3)
	wantPrinted(t, "bool [ True  True  True]", ufunc.Greater, bytes, -1)
}

func TestBools(t *testing.T) {
	t.Parallel()
	yes := arrayOf(true)
	wantPrinted(t, "bool [ True]", ufunc.Add, yes, true)
	wantPrinted(t, "body:1:7: negative is not defined for bools\n    out = negative(x)\n          ^~~~~~~~\nhint: write ~x", ufunc.Negative, yes)
}

func TestAKernelIsParsedOnlyWhenItIsUsed(t *testing.T) {
	var k *elemwise.Kernel
	if allocations := testing.AllocsPerRun(10, func() { k = elemwise.Ufunc("arctan3") }); allocations > 1 {
		t.Errorf("making one took %v allocations, want just its own", allocations)
	}
	wantPrinted(t, `no function is named "arctan3": did you mean arctan?`, k, 1, 2)
	wantPrinted(t, `no function is named "": "gpuelem info" lists the functions`, elemwise.Ufunc(""))
}

// A function's spelling in C must keep its operands, and itself, in one piece.
func TestAFormulaGivesWhatItsStepsDo(t *testing.T) {
	for _, operands := range [][]any{{[]int32{5, 2}, []int32{3, 1}}, {[]float32{0.75, 5}, []float32{0.5, 3}}, {[]complex64{1 + 2i}, []complex64{3i}}} {
		p, q := elemwise.Named("p", operands[0]), elemwise.Named("q", operands[1])
		as := must(ufunc.Positive.Call(operands[0], elemwise.On(dev))).DType()
		t.Run(as.String(), func(t *testing.T) {
			t.Parallel()
			body := []string{"product, difference = p*q, p - q"}
			for _, f := range codegen.Functions() {
				if !slices.Contains(f.Types, as) || len(f.Outputs) > 1 || f.Name == "ldexp" {
					continue
				}
				n := len(slices.DeleteFunc(f.Inputs, func(input string) bool { return strings.ContainsAny(input, "=*") }))
				body = append(body,
					fmt.Sprintf("step = %s(%s)", f.Name, strings.Join([]string{"product", "difference", "product"}[:n], ", ")),
					fmt.Sprintf("whole = p / %s(%s)", f.Name, strings.Join([]string{"p*q", "p - q", "p*q"}[:n], ", ")),
					"assert isclose(whole, p / step, 0, 0, true)")
			}
			k := must(elemwise.NewKernel("p, q -> whole", strings.Join(body, "\n")))
			noError(t, must(k.Call(p, q, elemwise.On(dev))).Wait(t.Context()))
		})
	}
}
