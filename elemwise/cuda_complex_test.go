package elemwise_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
	"github.com/gpuelem/gpuelem/nvrtc"
)

// complexAnswers has each complex number as two floats.
type complexAnswers struct {
	Z, W, R []float64
	Cases   map[string][]float64
}

func joinParts[T complex64 | complex128](parts []float64) (numbers []T) {
	for pair := range slices.Chunk(parts, 2) {
		numbers = append(numbers, T(complex(pair[0], pair[1])))
	}
	return numbers
}

func TestComplexNumbersInCUDAAgreeWithNumPy(t *testing.T) {
	t.Parallel()
	answers := fixture.LoadFile[complexAnswers](t, "testdata/cuda_complex.json.gz")
	texts, body := slices.Sorted(maps.Keys(answers.Cases)), "T t = z, out;\nconst T::value_type r = real_number;\n"
	for i, text := range texts {
		body += fmt.Sprintf("if (i == %d) out = %s;\n", i, text)
	}
	k := elemwise.MustCUDAKernel("int i, T z, T w, double real_number -> double re, double im", body+"re = out.real(), im = out.imag;", "")
	which := must(elemwise.Arange(dev, dtype.Int32, 0, len(texts), 1)).NewAxis(1)
	for _, args := range [][]any{
		{which, joinParts[complex64](answers.Z), joinParts[complex64](answers.W), answers.R},
		{which, joinParts[complex128](answers.Z), joinParts[complex128](answers.W), answers.R},
	} {
		results := must(k.CallAll(args...))
		re, im := must(elemwise.ToSlice[float64](results[0])), must(elemwise.ToSlice[float64](results[1]))
		for i, text := range texts {
			var got []float64
			for j := i * len(answers.R); j < (i+1)*len(answers.R); j++ {
				got = append(got, re[j], im[j])
			}
			margin := 1e-13
			if _, isSingle := args[1].([]complex64); isSingle || strings.Contains(text, "thrust::complex<float>") {
				margin = 3e-6
			}
			if diff := cmp.Diff(answers.Cases[text], got, cmpopts.EquateApprox(margin, margin)); diff != "" {
				t.Errorf("%s of %T (-want +got):\n%s", text, args[1], diff)
			}
		}
	}
	if !testing.Short() { // it takes NVRTC seconds
		wantNVRTCToCompile(t, must(k.Source(which, []complex64{1}, []complex64{1}, answers.R[:1])))
	}
}

func wantNVRTCToCompile(t *testing.T, source string) {
	t.Helper()
	library, err := nvrtc.Open(nvrtc.Config{})
	if _, missing := errors.AsType[*nvrtc.NotFoundError](err); missing && os.Getenv("GPUELEM_NVRTC") == "" {
		t.Log("there is no NVRTC to try")
		return
	}
	noError(t, err)
	_, err = library.Compile(source, "compute_90", nvrtc.Exact)
	noError(t, codegen.Locate(err, source))
}

func TestComplexNamesInCUDAAreStillTheUsersOwn(t *testing.T) {
	t.Parallel()
	z := arrayOf[complex64](3 + 4i)
	for _, c := range []struct {
		signature, body, preamble string
		operand                   *elemwise.Array
		want                      float32
	}{
		{"T z -> float out", "out = norm(z) + conj(z).imag + polar(2.0, 3.0) + Pair(z).real + real(0.5);", `
			typedef float real;
			template <class Z> __device__ float norm(Z z) { return hypot(z.real, z.imag); }
			__device__ T conj(T z) { return T(0, 10); }
			__device__ float polar(float a, float b) { return 100 * a * b; }
			struct Pair { float real; __device__ Pair(T z) : real(1000 * z.real) {} };`, z, 3615.5},
		{"T z -> float out", "complex<float> own = {z.imag}; out = own.real() + z.real();", `
			template <class U> struct complex { U re; __device__ U real() const { return 10 * re; } };`, z, 43},
		{"float x -> float out", "out = abs(complex<float>(x, 4)) + complex64{x}.re;", "struct complex64 { float re; };", arrayOf[float32](3), 8},
	} {
		k := elemwise.MustCUDAKernel(c.signature, c.body, c.preamble)
		wantElements(t, must(k.Call(c.operand)), c.want)
		wantNVRTCToCompile(t, must(k.Source(c.operand)))
	}
}
