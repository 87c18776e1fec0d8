package stagetest_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// input is a weak scalar, or the terms of the formula in testdata/record.py.
type input struct {
	Name  string
	Int   *int
	Float *float64

	Type         string
	Shape, Large []int
	Seed         uint64
	Low, High    int
	Scale        float64
}

func (in input) element(i int) float64 {
	h := uint64(i) + in.Seed<<32
	for range 2 {
		h = (h ^ h>>29) * 0x9E3779B97F4A7C15
	}
	return float64(in.Low+int(h>>32)%(in.High-in.Low+1)) * in.Scale
}

// scalar returns the input's value, or nil if it is an array.
func (in input) scalar() any {
	switch {
	case in.Int != nil:
		return *in.Int
	case in.Float != nil:
		return *in.Float
	}
	return nil
}

// placeholder returns the input with the given shape and no memory.
func (in input) placeholder(t *testing.T, shape []int) any {
	t.Helper()
	if value := in.scalar(); value != nil {
		return value
	}
	return elemwise.Placeholder(fixture.Type(t, in.Type), shape...)
}

// operand uploads the input. A strided one is in Fortran's order, backwards, and with a gap after each element.
func (in input) operand(t *testing.T, on elemwise.Place, isStrided bool) any {
	t.Helper()
	if value := in.scalar(); value != nil {
		return value
	}
	const inGaps = 77
	size, kind := layout.Size(in.Shape), fixture.Type(t, in.Type)
	strides, first := make([]int, len(in.Shape)), 0
	for axis := range strides {
		strides[axis] = layout.Size(in.Shape[axis+1:])
		if isStrided {
			strides[axis], first = -2*layout.Size(in.Shape[:axis]), 2*size-1
		}
	}

	values := slices.Repeat([]float64{inGaps}, 2*size)
	for i := range size {
		offset := first
		for axis, stride := range strides {
			offset += i / layout.Size(in.Shape[axis+1:]) % in.Shape[axis] * stride
		}
		values[offset] = in.element(i)
	}
	flat, err := elemwise.FromBytes(on, kind, encode(kind, values), elemwise.OrderC, len(values))
	fixture.NoError(t, err)
	return flat.AsStrided(in.Shape, strides, first)
}

// encode converts on the host, where it costs no compile.
func encode(t dtype.Type, values []float64) (data []byte) {
	for _, x := range values {
		var element any = x
		switch t {
		case dtype.Uint8:
			element = uint8(x)
		case dtype.Int32:
			element = int32(x)
		case dtype.Int64:
			element = int64(x)
		case dtype.Float16:
			element = uint16(dtype.NewF16(x))
		case dtype.Float32:
			element = float32(x)
		}
		data = fixture.Must(binary.Append(data, binary.LittleEndian, element))
	}
	return data
}

// answer is what the fixture keeps of an array of NumPy's.
type answer struct {
	Type  string
	Shape []int

	// An exact answer has the CRC-32 of its bytes, with no negative zeros.
	Digest uint32

	// Any other has sums, to which the elements add in turn, and how far each sum may be off.
	Sums  []float64
	Slack float64
}

// diff returns how an array differs from the answer, or "".
func (want answer) diff(array *elemwise.Array) string {
	data, err := array.Bytes()
	if err != nil {
		return err.Error()
	}
	t := array.DType()
	got := answer{Type: t.String(), Shape: array.Shape(), Slack: want.Slack}
	if want.Sums == nil {
		got.Digest = digest(t, data)
	} else if t.Kind() == dtype.Float {
		got.Sums = make([]float64, len(want.Sums))
		for i, z := range fixture.Numbers(t, data) {
			got.Sums[i%len(got.Sums)] += real(z)
		}
	}
	return cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, want.Slack))
}

// digest first turns -0 into 0, since NumPy leaves the sign of a maximum of zeros open.
func digest(t dtype.Type, data []byte) uint32 {
	if t.Kind() == dtype.Float {
		for i, z := range fixture.Numbers(t, data) {
			if z == 0 {
				clear(data[i*t.Size():][:t.Size()])
			}
		}
	}
	return crc32.ChecksumIEEE(data)
}
