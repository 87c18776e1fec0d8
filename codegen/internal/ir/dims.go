package ir

// DimSet has a bit for each of some of a gufunc's Dims.
type DimSet uint64

// MaxDims is the most Dims that a [DimSet] tells apart.
const MaxDims = 64

// Has reports whether the set has a dimension.
func (set DimSet) Has(dim int) bool { return set>>dim&1 != 0 }

// With returns the set with one more dimension.
func (set DimSet) With(dim int) DimSet { return set | 1<<dim }

// Dims returns those that a is computed from.
func (a Affine) Dims() (set DimSet) {
	for _, t := range a.Terms {
		set |= t.Dims()
	}
	return set
}

// Dims returns those that s is computed from, which may be s itself.
func (s *Symbol) Dims() DimSet {
	switch {
	case s.Kind == Dimension || s.Kind == Parameter:
		return DimSet(0).With(s.ID)
	case s.Var == nil:
		return s.A.Dims() | s.B.Dims()
	}
	return 0
}

// IsLinearIn reports whether a is a multiple of a dimension plus the rest, and neither depends on the dimension.
func (a Affine) IsLinearIn(dim int) bool {
	for _, t := range a.Terms {
		if !t.Dims().Has(dim) || t.Var != nil {
			continue
		}
		isSquare := t.A.Dims().Has(dim) && t.B.Dims().Has(dim)
		if t.Kind != Product || isSquare || !t.A.IsLinearIn(dim) || !t.B.IsLinearIn(dim) {
			return false
		}
	}
	return true
}

// Overflows reports whether some part of a uniform integer is so large that [Affine.Value] may be wrong.
func (a Affine) Overflows(dims []int64) bool {
	const limit = 1 << 56
	for _, t := range a.Terms {
		if t.Var == nil && (t.A.Overflows(dims) || t.B.Overflows(dims)) {
			return true
		}
		if term := saturatedProduct(t.Times, t.value(dims)); max(term, -term) > limit {
			return true
		}
	}
	return false
}
