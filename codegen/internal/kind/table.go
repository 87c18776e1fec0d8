package kind

import "github.com/gpuelem/gpuelem/internal/layout"

// TableWriter lays out a table, and then the steps of all its walks.
type TableWriter struct {
	Words []uint64
	steps []uint64
}

// Finish returns the whole table.
func (t *TableWriter) Finish() []uint64 { return append(t.Words, t.steps...) }

// Add adds a word for each value.
func (t *TableWriter) Add(values ...int) {
	for _, v := range values {
		t.Words = append(t.Words, uint64(v))
	}
}

// Operand adds the device's Operand.
func (t *TableWriter) Operand(o *Operand, address uint64) {
	t.Words = append(t.Words, o.Bits[0], o.Bits[1], address, 0)
}

// Axis adds the device's Axis.
func (t *TableWriter) Axis(size int) { t.Words = appendAxis(t.Words, size) }

func appendAxis(table []uint64, size int) []uint64 {
	divisor := max(size, 1) // nothing is divided by an empty axis
	return append(table, uint64(size), magic(divisor, true), shift(divisor))
}

// Walk adds the device's Walk over some of l's axes, in C order.
func (t *TableWriter) Walk(l layout.Layout, from, to int) {
	var sizes, strides []int
	for axis := to - 1; axis >= from; axis-- {
		switch size, last := l.Shape[axis], len(sizes)-1; {
		case size <= 1:
		case last >= 0 && l.Strides[axis] == strides[last]*sizes[last]:
			sizes[last] *= size
		default:
			sizes, strides = append(sizes, size), append(strides, l.Strides[axis])
		}
	}
	slowest := len(sizes) - 1
	if slowest < 0 {
		t.Add(0, 0)
		return
	}
	t.Add(len(t.steps)/stepWords|slowest<<32, strides[slowest])
	for i, size := range sizes[:slowest] {
		t.steps = append(appendAxis(t.steps, size), uint64(strides[i]))
	}
}

const stepWords = 4
