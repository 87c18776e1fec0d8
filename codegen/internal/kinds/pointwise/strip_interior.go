package pointwise

import (
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/gpu"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/interior"
)

// This file gives the warps whose strips are far from any edge a simpler body, in which
// neighbouring elements share their fetches. See package interior.

const (
	// The interior is taken to start this part of an axis from each end.
	marginShare = 16
	// Where a row has fewer warps, too many of them would have one of its ends.
	minWarpsInRow = 6
)

// guessOutcomes returns those that the body's decisions have in the interior of the loop.
func (p *planner) guessOutcomes() interior.Outcomes {
	if p.decisions == nil {
		return interior.Outcomes{}
	}
	p.samples = p.samples[:0]
	for i := range p.Args {
		value := int64(p.Operands[i].Bits[0])
		sample := interior.Sample{At: [2]int64{value, value}, Unknown: !p.Operands[i].Scalar}
		if p.Args[i].IsCoordinate {
			sample = p.sampleCoordinate(i)
		}
		p.samples = append(p.samples, sample)
	}
	return p.decisions.Guess(p.samples)
}

func (p *planner) sampleCoordinate(arg int) interior.Sample {
	low := int(p.Addresses[arg])
	high := low
	for axis, n := range p.Loop.Shape {
		margin := n / marginShare
		if axis == 0 && p.vectorsAlong(0) < minWarpsInRow*gpu.WarpSize {
			margin = 0
		}
		low += margin * p.Loop.Stride(axis, arg)
		high += (n - 1 - margin) * p.Loop.Stride(axis, arg)
	}
	return interior.Sample{At: [2]int64{int64(low), int64(high)}, Moves: p.Loop.Span(arg) > 0}
}

// HasInterior reports whether some warps run the simpler body.
func (v stripVariant) HasInterior() bool { return v.Outcomes != interior.Outcomes{} }

// interiorBodies spells that body and its test, each in a namespace.
func (p *program) interiorBodies(v stripVariant) string {
	if !v.HasInterior() {
		return ""
	}
	test := emit.NewSource(p.decisions.Test(&v.Outcomes), false).ElementBody()
	body := emit.NewSource(p.decisions.Assuming(&v.Outcomes), p.CanFault()).ElementBodyWith(p.stripStatus())
	return "\nnamespace interior_test {\n" + test + "}\n\nnamespace interior {\n" + body + "}\n"
}
