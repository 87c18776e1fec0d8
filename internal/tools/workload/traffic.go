package workload

import (
	"math"

	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// InputBytes returns the fewest bytes that a call must read.
func (s *Set) InputBytes() int { return s.fewestBytes(s.inputs()) }

// OutputBytes returns the fewest bytes that a call must write to the outputs that have operands.
func (s *Set) OutputBytes() int {
	var outputs []operand.Operand
	for _, name := range s.job.Kernel.Outputs() {
		if o, given := s.output(name); given {
			outputs = append(outputs, o)
		}
	}
	return s.fewestBytes(outputs)
}

// fewestBytes counts the views of one array for no more than the part of it that they lie in.
func (s *Set) fewestBytes(operands []operand.Operand) int {
	views := map[string][]layout.Layout{}
	for _, o := range operands {
		if !o.IsScalar() && layout.Size(o.Layout.Shape) > 0 {
			views[o.Root] = append(views[o.Root], o.Layout)
		}
	}
	total := 0
	for name, layouts := range views {
		root := s.roots[name]
		size, sum := root.DType().Size(), 0
		first, last := math.MaxInt, 0
		for _, l := range layouts {
			low, high := l.Bounds()
			first, last = min(first, low), max(last, high)
			sum += newFootprint(l, size).bytes()
		}
		total += min(sum, sectorsOfRun(first*size, (last-first+1)*size)*sectorBytes, root.Size()*size)
	}
	return total
}
