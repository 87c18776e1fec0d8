package kind

import "github.com/gpuelem/gpuelem/internal/layout"

// The sizes of the device's FastDivmod and OffsetCalcAxis.
const (
	fastDivmodWords = 3
	axisWords       = fastDivmodWords + 1
)

func appendFastDivmod(words []uint64, size int) []uint64 {
	divisor := max(size, 1) // nothing is divided by an empty axis
	return append(words, uint64(size), magic(divisor, true), shift(divisor))
}

// OffsetCalc takes the axes of a table's field of that type, from the fastest. It merges those that it can.
type OffsetCalc struct {
	axes  []uint64 // the OffsetCalcAxis records of the whole table
	first int      // how many of those are earlier fields'

	size, stride int // of the slowest axis so far, which needs no record; size is 0 if there is none
}

// AddAxis adds one that is slower than those before it.
func (o *OffsetCalc) AddAxis(size, stride int) {
	switch {
	case size <= 1:
	case o.size == 0:
		o.size, o.stride = size, stride
	case stride == o.stride*o.size:
		o.size *= size
	default:
		o.axes = append(appendFastDivmod(o.axes, o.size), uint64(o.stride))
		o.size, o.stride = size, stride
	}
}

// AddLoop adds all of a loop's axes, with the strides of one of its operands.
func (o *OffsetCalc) AddLoop(loop *layout.Loop, operand int) {
	for axis, size := range loop.Shape {
		o.AddAxis(size, loop.Stride(axis, operand))
	}
}

func (o *OffsetCalc) start() { *o = OffsetCalc{axes: o.axes, first: len(o.axes) / axisWords} }

// finish returns the field's two words.
func (o *OffsetCalc) finish() (firstAndCount, stride uint64) {
	if o.size == 0 {
		return 0, 0
	}
	count := len(o.axes)/axisWords - o.first
	return uint64(o.first | count<<32), uint64(o.stride)
}
