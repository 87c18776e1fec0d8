package gufunctest_test

import (
	"bytes"
	"hash/crc32"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// answer is a result of NumPy's. Data has only every so many of its elements.
type answer struct {
	fixture.Array
	Every int

	// A real result may be off by Tolerance times its size, or times 1. With none, the bits must match.
	Tolerance float64
	Digest    uint32
}

// diff returns how an array differs from the answer, or "".
func (want answer) diff(got *elemwise.Array) string {
	t := got.DType()
	if diff := cmp.Diff([]any{want.Type, want.Shape}, []any{t.String(), got.Shape()}, cmpopts.EquateEmpty()); diff != "" {
		return diff
	}
	all, err := got.Bytes()
	if err != nil {
		return err.Error()
	}
	unsignZeros(t, all)
	var some []byte
	for i := 0; i < len(all); i += want.Every * t.Size() {
		some = append(some, all[i:][:t.Size()]...)
	}
	switch {
	case want.Tolerance > 0:
		return cmp.Diff(reals(t, want.Data), reals(t, some), cmpopts.EquateApprox(want.Tolerance, want.Tolerance))
	case !bytes.Equal(want.Data, some):
		return cmp.Diff(fixture.Texts(t, want.Data), fixture.Texts(t, some))
	case want.Digest != crc32.ChecksumIEEE(all):
		return "the digest differs, though the elements that are stored agree"
	}
	return ""
}

func reals(t dtype.Type, data []byte) (list []float64) {
	for _, z := range fixture.Numbers(t, data) {
		list = append(list, real(z))
	}
	return list
}

// unsignZeros turns -0 into 0, since the sign of a sum of zeros depends on how the sum starts.
func unsignZeros(t dtype.Type, data []byte) {
	if t.Kind() < dtype.Float {
		return
	}
	negativeZero := append(make([]byte, t.Real().Size()-1), 0x80)
	for part := range slices.Chunk(data, len(negativeZero)) {
		if bytes.Equal(part, negativeZero) {
			clear(part)
		}
	}
}
