package sweep

import (
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// A length just past a power of two is the worst for a sort that pads its rows.
var rowLengths = []func(*draw) int{
	func(d *draw) int { return d.between(2, 3) },
	func(d *draw) int { return d.size(8, 64) },
	func(d *draw) int { return 1<<d.between(4, 10) + 1 },
	func(d *draw) int { return d.size(100, 1000) },
	func(d *draw) int { return d.size(1000, 10_000) },
	func(d *draw) int { return 1<<d.between(11, 16) + 1 },
	func(d *draw) int { return d.size(10_000, 100_000) },
	func(d *draw) int { return d.size(100_000, 2_000_000) },
	func(d *draw) int { return d.elements },
}

type axisPlace int

const (
	lastAxis axisPlace = iota
	firstAxis
	middleAxis
)

var axisPlaces = []axisPlace{lastAxis, lastAxis, firstAxis, middleAxis}

type dataKind int

const (
	randomData dataKind = iota
	sortedData
	reversedData
	constantData
	fewValues
	narrowRange // of wide integers, whose high digits are then all the same
)

var dataKinds = []dataKind{
	randomData, randomData, randomData, randomData, sortedData, reversedData, constantData, fewValues, narrowRange,
}

// orderDraw is what a case was dealt.
type orderDraw struct {
	*draw
	length int // of a row
	place  axisPlace
	kind   dataKind
	limit  int // of the values, unless it is 0 or the kind of data has its own
}

// rows draws a shape, and returns the axis that its rows lie along.
func (d *orderDraw) rows() (shape []int, axis int) {
	count := d.elements / d.length
	switch {
	case count == 1:
		return []int{d.length}, 0
	case d.place == lastAxis:
		return []int{count, d.length}, 1
	case d.place == firstAxis || count < 4:
		return []int{d.length, count}, 0
	}
	inner := d.size(2, count/2)
	return []int{count / inner, d.length, inner}, 1
}

func (d *orderDraw) pattern(axis int) operand.Pattern {
	isWide := d.dtype == dtype.Int32 || d.dtype == dtype.Int64
	switch {
	case d.kind == sortedData:
		return operand.Pattern{Below: d.limit, Direction: operand.Ascending, Axis: axis}
	case d.kind == reversedData:
		return operand.Pattern{Below: d.limit, Direction: operand.Descending, Axis: axis}
	case d.kind == constantData:
		return operand.Pattern{Below: 1}
	case d.kind == fewValues && d.dtype != dtype.Bool:
		return operand.Pattern{Below: d.between(2, 16)}
	case isWide && (d.kind == narrowRange || d.oneIn(4)):
		return operand.Pattern{Below: pick(d.draw, 1000, 50_000, 1<<20, 10_000_000)}
	}
	return operand.Pattern{Below: d.limit}
}

// rank draws a number from 1 to the length of a row. Long rows often get a large one.
func (d *orderDraw) rank() int {
	const large = 100_000
	if d.length > large && d.oneIn(2) {
		return d.size(large, min(d.length, 9*large))
	}
	return d.size(1, min(d.length, large))
}

// alongRows returns a call of a kernel whose input is x.
func (d *orderDraw) alongRows(kernel kernelfile.Definition) kernelfile.Entry {
	shape, axis := d.rows()
	x := d.array(shape...) + d.pattern(axis).String()
	entry := kernelfile.Entry{Definition: kernel, Operands: map[string]string{"x": x}}
	if axis < len(shape)-1 {
		entry.Axis = int64(axis)
	}
	return entry
}
