// Package arrayfmt prints an array as NumPy 2's str does with its default
// options. It is the last step for a result that a person reads, and works on
// bytes that are already on the host.
package arrayfmt

import (
	"bytes"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
)

// Edge is how many entries a summary shows at each end of an axis.
const Edge = 3

const (
	maxInFull = 1000 // elements
	lineWidth = 75   // columns
	ellipsis  = "..."
)

// Summarised reports whether an array of this shape is too large to print in full.
func Summarised(shape []int) bool {
	size := 1
	for _, n := range shape {
		size = min(size*min(n, maxInFull+1), maxInFull+1) // capped, so it cannot overflow
	}
	return size > maxInFull
}

// Format returns the text of an array, with no final line end. The elements in
// data are little-endian and in C order. For a [Summarised] shape, data holds only
// the first and last [Edge] entries of each axis that is longer than 2*Edge.
func Format(t dtype.Type, shape []int, data []byte) string {
	switch {
	case len(shape) == 0:
		return scalar(t, data)
	case slices.Contains(shape, 0):
		return "[]"
	}
	p := page{shape: shape, summarised: Summarised(shape), cells: cells(t, data)}
	p.block(0)
	return string(p.text)
}

// page arranges the text of the elements in nested brackets.
type page struct {
	shape      []int
	summarised bool
	cells      []string // the elements still to be placed
	text       []byte
	lineStart  int // offset in text
}

// block writes one pair of brackets and all that lies between them.
func (p *page) block(axis int) {
	entries, gap := p.shape[axis], -1
	if p.summarised && entries > 2*Edge {
		entries, gap = 2*Edge+1, Edge
	}
	inner := len(p.shape) - 1 - axis

	p.text = append(p.text, '[')
	for i := range entries {
		if i > 0 && inner > 0 {
			p.breakLine(inner, axis+1)
		}
		switch {
		case i == gap:
			p.word(ellipsis, i > 0 && inner == 0)
		case inner > 0:
			p.block(axis + 1)
		default:
			p.word(p.cells[0], i > 0)
			p.cells = p.cells[1:]
		}
	}
	p.text = append(p.text, ']')
}

// word writes s, after a space or a line break if it follows another word.
func (p *page) word(s string, follows bool) {
	if follows {
		p.text = append(p.text, ' ')
		// Every line leaves room for all the closing brackets.
		if len(p.text)-p.lineStart+len(s) > lineWidth-len(p.shape) {
			p.breakLine(1, len(p.shape))
		}
	}
	p.text = append(p.text, s...)
}

func (p *page) breakLine(lineEnds, indent int) {
	p.text = bytes.TrimRight(p.text, " ")
	p.text = append(p.text, bytes.Repeat([]byte{'\n'}, lineEnds)...)
	p.lineStart = len(p.text)
	p.text = append(p.text, bytes.Repeat([]byte{' '}, indent)...)
}
