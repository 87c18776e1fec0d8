package tiletest_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// encode rounds floats and wraps integers. A complex number gets no imaginary part.
func encode(t dtype.Type, values []float64) []byte {
	size := t.Size()
	data := make([]byte, len(values)*size+8)
	for i, x := range values {
		var bits uint64
		switch t {
		case dtype.Float16:
			bits = uint64(dtype.NewF16(x))
		case dtype.BFloat16:
			bits = uint64(dtype.NewBF16(x))
		case dtype.Float32, dtype.Complex64:
			bits = uint64(math.Float32bits(float32(x)))
		case dtype.Float64, dtype.Complex128:
			bits = math.Float64bits(x)
		case dtype.Bool:
			bits = uint64(min(x, 1))
		default:
			bits = uint64(int64(x))
		}
		binary.LittleEndian.PutUint64(data[i*size:], bits) // the next element overwrites any excess
	}
	return data[:len(values)*size]
}

// difference describes the first elements that differ. One NaN is as good as another.
func difference(t dtype.Type, want []float64, got []byte) string {
	wanted, size := encode(t, want), t.Size()
	if bytes.Equal(wanted, got) {
		return ""
	}
	for i := range want {
		a, b := wanted[i*size:], got[i*size:]
		if bytes.Equal(a[:size], b[:size]) || math.IsNaN(want[i]) && fixture.Texts(t, a[:size])[0] == fixture.Texts(t, b[:size])[0] {
			continue
		}
		shown := min(len(a), 16*size)
		return fmt.Sprintf("from element %d (-want +got):\n%s", i, cmp.Diff(fixture.Texts(t, a[:shown]), fixture.Texts(t, b[:shown])))
	}
	return ""
}
