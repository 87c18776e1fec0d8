package order

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/intmath"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// kernel is one of the kind's skeletons.
type kernel uint8

const (
	network kernel = iota
	histogram
	pass
	filter
	selection
	partition
	picks
	transpose
	search
)

func (k kernel) String() string {
	return [...]string{
		"network", "histogram", "pass", "filter", "select", "partition", "picks", "transpose", "search",
	}[k]
}

// readsColumnsTogether reports whether it can give neighbouring columns to neighbouring threads or blocks.
func (k kernel) readsColumnsTogether() bool {
	return k == network || k == filter || k == pass || k == partition
}

// writesColumnsTogether is for those whose blocks end with the results of several rows.
func (k kernel) writesColumnsTogether() bool { return k == network || k == filter }

type variant struct {
	Kernel kernel
	layout
	// These put scratch memory in the place of the keys' function, or of the results'.
	FromKept, ToKept bool
	Targets          uint8 // how many ranks a block selects at once
}

func (v variant) String() string {
	if v.layout == genericLayout {
		return "generic-" + v.Kernel.String()
	}
	return v.Kernel.String() + " " + v.Access.String()
}

// layout is how a variant reaches its arguments.
type layout struct {
	Wide    bool  // indices, offsets and positions have 64 bits
	Columns bool  // the keys or the results may lie as columns
	Rank    uint8 // of the loop over rows, or 0 if a table has that
	Access  kind.Accesses[access]
}

var genericLayout = layout{Wide: true, Columns: true}

// indexBytes returns the size of the skeleton's index_t.
func (l *layout) indexBytes() int {
	if l.Wide {
		return 8
	}
	return 4
}

// access is how an argument goes along a row.
type access uint8

const (
	scalar access = iota
	perRow
	forward
	backward
	strided
)

func (a access) String() string {
	return [...]string{"scalar", "row", "flat", "reversed", "strided"}[a]
}

// maxNarrow leaves two bits of a count for a radix pass's flags, with room for a tile's padding.
const maxNarrow = 1<<30 - 1<<15

// chooseLayout is for the coalesced loop.
func (p *planner) chooseLayout(s *kind.Stage) layout {
	rank := len(p.Loop.Shape)
	if s.Generic || rank > kind.MaxRank || rank*len(p.Args) > kind.MaxStrides {
		return genericLayout
	}

	l := layout{Rank: uint8(rank), Wide: max(p.Count, slices.Max(s.Core)) > maxNarrow}
	l.Columns = p.readsColumns || p.writesColumns
	for i := range p.Args {
		step, extent := p.along(i)
		l.Access[i] = p.accessOf(i, step, extent)
		span := p.Loop.Span(i) + intmath.Abs(step)*extent
		if p.Args[i].IsCoordinate {
			span += intmath.Abs(int(p.Addresses[i]))
		}
		l.Wide = l.Wide || span > math.MaxInt32
	}
	return l
}

func (p *planner) accessOf(arg, step, extent int) access {
	switch {
	case p.Operands[arg].Scalar && !p.Args[arg].IsCoordinate:
		return scalar
	case !p.Args[arg].Array:
		return perRow
	case step == -1:
		return backward
	case step == 1 || extent == 1 && step != 0:
		return forward
	}
	return strided
}

// along returns an argument's stride along a row, and how far it goes. Only one of the row's loops moves it.
func (p *planner) along(arg int) (step, extent int) {
	l := &p.Operands[arg].Along
	for axis, stride := range l.Strides {
		if stride != 0 {
			return stride, l.Shape[axis]
		}
	}
	return 0, 1
}
