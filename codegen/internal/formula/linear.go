package formula

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// maxOffset is the largest constant that may be added to a clamped value, which must stay beyond every size.
const maxOffset = 1 << 32

// Linear is a multiple of a formula that the host computes, plus the rest. A nil formula stands for 0.
type Linear struct {
	Formula *Formula
	Times   int64
	Rest    ir.Affine
}

// Linear takes a formula apart, so that the prover sees the k in n-k+1. Two operands stay
// in one formula, since each is clamped and their difference would be lost.
// It reports false if the host would not know the part that it is to compute.
func (f *Formula) Linear() (Linear, bool) {
	if sum, ok := asSum(f); ok {
		isSmall := max(sum.Times, -sum.Times) <= ir.MaxTimes/2 && max(sum.Rest.Const, -sum.Rest.Const) <= maxOffset
		if isSmall && sum.Rest.Modest() {
			return sum, true
		}
	}
	return Linear{Formula: f, Times: 1}, f.IsUniform()
}

// Extreme takes apart the minimum or the maximum of two int64s. Its kind is [ir.Min] or [ir.Max].
func (f *Formula) Extreme() (kind ir.SymbolKind, a, b *Formula, ok bool) {
	kind, ok = map[string]ir.SymbolKind{"minimum": ir.Min, "maximum": ir.Max}[f.op]
	if !ok || f.dType != dtype.Int64 {
		return kind, nil, nil, false
	}
	return kind, f.operands[0], f.operands[1], true
}

func asSum(f *Formula) (sum Linear, ok bool) {
	if f.op == affineLeaf {
		return Linear{Rest: f.integer}, true
	}
	factors, isLinear := linearOperations[f.op]
	if !isLinear || f.dType != dtype.Int64 {
		return sum, false
	}
	var parts []Linear
	for _, operand := range f.operands {
		part, ok := operand.Linear()
		if !ok || operand.dType == dtype.Uint64 {
			return sum, false
		}
		parts = append(parts, part)
	}
	if f.op == "multiply" {
		i := slices.IndexFunc(parts, Linear.isSmallConstant)
		if i < 0 {
			return sum, false
		}
		parts, factors = []Linear{parts[1-i]}, []int64{parts[i].Rest.Const}
	}
	for i, part := range parts {
		if sum.Formula == nil {
			sum.Formula = part.Formula
		}
		if part.Formula != nil && !part.Formula.Equal(sum.Formula) {
			return sum, false
		}
		sum.Times += part.Times * factors[i]
		sum.Rest = sum.Rest.PlusTimes(part.Rest, factors[i])
	}
	return sum, true
}

// linearOperations has what each multiplies its operands by.
var linearOperations = map[string][]int64{
	Convert: {1}, "negative": {-1}, "add": {1, 1}, "subtract": {1, -1}, "multiply": nil,
}

func (l Linear) isSmallConstant() bool {
	return l.Formula == nil && l.Rest.IsConst() && max(l.Rest.Const, -l.Rest.Const) <= ir.MaxTimes
}
