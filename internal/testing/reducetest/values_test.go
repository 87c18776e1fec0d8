package reducetest_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/bits"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// These formulas are also in testdata/values.py, so that no large array need be stored.

func scrambled(seed, size int) []uint32 {
	values := make([]uint32, size)
	for i := range values {
		h := uint32(i+seed*7919) * 0x9E3779B1
		h = (h ^ h>>15) * 0x85EBCA6B
		values[i] = h ^ h>>13
	}
	return values
}

// steps returns small integers of either sign, whose sums are exact in any order. None is zero,
// so none can go missing unseen. Each magnitude is four times as rare as the last, so at any
// length the largest is hard to find, and often tied.
func steps(seed, size int) []float32 {
	values := make([]float32, size)
	for i, h := range scrambled(seed, size) {
		values[i] = float32((1 + bits.TrailingZeros32(h)/2) * (1 - 2*int(h>>31)))
	}
	return values
}

func digest(arrays ...*elemwise.Array) (sum uint32) {
	for _, a := range arrays {
		sum = crc32.Update(sum, crc32.IEEETable, must(a.Bytes()))
	}
	return sum
}

// answer is a result of NumPy's. Data has only every so many of its elements.
type answer struct {
	fixture.Array
	Every   int
	Digest  *uint32
	Strides []int

	// An error may be Tolerance times the modulus, or times Least. With none, the bits must match.
	Tolerance, Least float64
}

// diff returns how an array differs from the answer, or "".
func (want answer) diff(got *elemwise.Array) string {
	t := got.DType()
	if diff := cmp.Diff([]any{want.Type, want.Shape}, []any{t.String(), got.Shape()}, cmpopts.EquateEmpty()); diff != "" {
		return diff
	}
	if want.Strides != nil && !slices.Equal(want.Strides, got.Strides()) {
		return fmt.Sprintf("the strides are %v, want %v", got.Strides(), want.Strides)
	}
	all, err := got.Bytes()
	if err != nil {
		return err.Error()
	}
	var some []byte
	for i := 0; i < len(all); i += want.Every * t.Size() {
		some = append(some, all[i:][:t.Size()]...)
	}
	switch {
	case want.Tolerance > 0:
		return cmp.Diff(fixture.Numbers(t, want.Data), fixture.Numbers(t, some), cmp.Comparer(want.isClose))
	case !bytes.Equal(want.Data, some):
		return cmp.Diff(fixture.Texts(t, want.Data), fixture.Texts(t, some))
	case want.Digest != nil && *want.Digest != crc32.ChecksumIEEE(all):
		return "the digest differs, though the elements that are stored agree"
	}
	return ""
}

func (want answer) isClose(a, b complex128) bool {
	if a == b || cmplx.IsInf(a) || cmplx.IsInf(b) {
		return a == b
	}
	return cmplx.IsNaN(a) && cmplx.IsNaN(b) || cmplx.Abs(a-b) <= want.Tolerance*max(cmplx.Abs(a), cmplx.Abs(b), want.Least)
}

func wantElements[T dtype.Element](t *testing.T, a *elemwise.Array, want ...T) {
	t.Helper()
	got, err := elemwise.ToSlice[T](a)
	noError(t, err)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("elements (-want +got):\n%s", diff)
	}
}
