package elemwise_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
)

const intsOrFloats = "int32 a, int32 b -> int32 out; float32 a, float32 b -> float32 out; float64 a, float64 b -> float64 out"

func TestACallRunsTheFirstSafeSignature(t *testing.T) {
	for name, k := range map[string]*elemwise.Kernel{
		"language": elemwise.MustKernel(intsOrFloats, "out = a*100 + b"),
		"CUDA C":   elemwise.MustCUDAKernel("(),()->(); "+intsOrFloats, "out = a*100 + b", ""),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			small, floats := arrayOf[int8](5, 6), arrayOf[float32](0.5, 1.5)
			wantElements[int32](t, must(k.Call(small, 1)), 501, 601)
			wantElements[float32](t, must(k.Call(small, floats)), 500.5, 601.5)
			wantElements[float32](t, must(k.Call(floats, 0.25)), 50.25, 150.25)
			wantElements[float64](t, must(k.Call(small, 0.25)), 500.25, 600.25)
			wantElements[float64](t, must(k.Call(arrayOf[int32](5, 6), floats)), 500.5, 601.5)
			wantElements[float32](t, must(k.Call(small, small, elemwise.DType(dtype.Float32))), 505, 606)
			wantElements[int32](t, must(k.Reduce(small)), 506)
			wantElements[float64](t, must(k.Accumulate(small, elemwise.DType(dtype.Float64))), 5, 506)

			// An output has no say in the choice, or this would keep its last digit.
			out := arrayOf[float64](0)
			noError(t, k.Run(arrayOf[float32](1<<24), 1, out))
			wantElements[float64](t, out, 100<<24)
			wantError(t, errorOf(k.Call(arrayOf[complex64](1), small)), elemwise.ErrType,
				`wrong type: no signature takes complex64 a, int8 b: convert an operand to fit one of
    int32 a, int32 b -> int32 out
    float32 a, float32 b -> float32 out
    float64 a, float64 b -> float64 out`)
		})
	}
}

func TestAnArgumentUpdatedInPlacePicksASignatureThatItCanHold(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("float32 p, float32 g -> p; int32 p, int32 g -> p", "p += g")
	p := arrayOf[int16](1, 2)
	must(k.Call(p, p))
	wantElements[int16](t, p, 2, 4)
}

func TestNumPysNotationGivesCoreDimensions(t *testing.T) {
	t.Parallel()
	dot := elemwise.MustKernel("(n),(n)->(); int64 u, int64 v -> int64 out; float32 u, float32 v -> float32 out", "out = sum(u*v)")
	wantElements[int64](t, must(dot.Call(counting[int32](2, 3), []int8{1, 10, 100})), 210, 543)
	wantElements[float32](t, must(dot.Call(counting[float32](2, 3), []int8{1, 10}, elemwise.Axis(0))), 30, 41, 52)

	scale := elemwise.MustKernel("x, k -> y; (n),()->(n)", "y = cumsum(x) * k")
	wantElements[int64](t, must(scale.Call(counting[int32](2, 2), []int32{10, 100})), 0, 10, 200, 500)
}

func TestEverySignatureIsWarmed(t *testing.T) {
	bundle := bundleOf(t, []byte("[[kernel]]\nname = 'k'\nargs = 'int8 a -> int8 out; float32 a -> float32 out'\nbody = 'out = -a'"))
	k, d := elemwise.MustKernelFile(bundle).MustKernel("k"), open(t, noCompiler(t, bundle)...)
	wantElements[int8](t, must(k.Call([]int8{1, 2}, elemwise.On(d))), -1, -2)
	wantElements[float32](t, must(k.Call([]float32{0.5}, elemwise.On(d))), -0.5)
}
