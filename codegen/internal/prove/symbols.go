package prove

import (
	"encoding/binary"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file makes symbols. An operation that is not affine needs one, unless the facts give its result.

// NextID returns the ID that the next symbol will have.
func (p *Prover) NextID() int { return p.nextID }

// Symbol returns a new one that a variable holds, and that is from low up to but not high.
func (p *Prover) Symbol(kind ir.SymbolKind, name string, low, high ir.Affine) *ir.Symbol {
	s := &ir.Symbol{
		Kind: kind, A: low, B: high,
		Var: &ir.Var{Typed: ir.Typed{DType: dtype.Int64}, Name: name},
		ID:  p.nextID, Level: p.nextID, Size: 1,
		Magnitude: max(low.Magnitude(), high.Magnitude(), ir.MaxSize),
	}
	p.nextID++
	return s
}

// Derive computes a symbol that has no Var again, from other operands. The result is as simple as the facts allow.
func (p *Prover) Derive(kind ir.SymbolKind, a, b ir.Affine) ir.Affine {
	switch kind {
	case ir.Min:
		return p.Min(a, b)
	case ir.Max:
		return p.Max(a, b)
	case ir.Wrapped:
		return p.Wrapped(a, b)
	case ir.Product:
		return p.Product(a, b)
	case ir.Remainder:
		return p.Remainder(a, b)
	}
	return p.Divide(a, b)
}

// derive returns the one symbol that is computed in a given way.
func (p *Prover) derive(kind ir.SymbolKind, a, b ir.Affine) ir.Affine {
	key := Key(ir.Fixed(int64(kind)), a, b)
	if s := p.derived[key]; s != nil {
		return s.Affine()
	}
	if p.derived == nil {
		p.derived = map[string]*ir.Symbol{}
	}
	magnitude := max(a.Magnitude(), b.Magnitude())
	switch kind {
	case ir.Product:
		magnitude = a.Magnitude() * b.Magnitude()
	case ir.Remainder:
		magnitude = b.Magnitude()
	}
	p.derived[key] = &ir.Symbol{
		Kind: kind, A: a, B: b,
		ID:        p.nextID,
		Level:     max(a.Level(), b.Level()),
		Size:      1 + a.Size() + b.Size(),
		Uniform:   a.Uniform() && b.Uniform(),
		Magnitude: magnitude,
	}
	p.nextID++
	return p.derived[key].Affine()
}

// Key returns a text that only equal lists have.
func Key(list ...ir.Affine) string {
	var key []byte
	for _, a := range list {
		for _, t := range a.Terms {
			key = binary.AppendVarint(binary.AppendVarint(key, t.Times), int64(t.ID))
		}
		key = binary.AppendVarint(append(key, 0), a.Const) // no multiple is 0
	}
	return string(key)
}

// Min returns the smaller of two.
func (p *Prover) Min(a, b ir.Affine) ir.Affine {
	switch {
	case p.AtMost(a, b):
		return a
	case p.AtMost(b, a):
		return b
	}
	return p.derive(ir.Min, a, b)
}

// Max returns the larger of two.
func (p *Prover) Max(a, b ir.Affine) ir.Affine {
	switch {
	case p.AtMost(b, a):
		return a
	case p.AtMost(a, b):
		return b
	}
	return p.derive(ir.Max, a, b)
}

// Quotient divides by a positive constant, and rounds down.
func (p *Prover) Quotient(a ir.Affine, by int64) ir.Affine {
	whole := ir.Fixed(a.Const / by)
	if a.Const%by < 0 {
		whole = whole.Shift(-1)
	}
	for _, t := range a.Terms {
		if t.Times%by != 0 {
			return p.derive(ir.Quotient, a, ir.Fixed(by))
		}
		whole = whole.PlusTimes(t.Affine(), t.Times/by)
	}
	return whole
}

// Wrapped counts a negative index from the end.
func (p *Prover) Wrapped(index, size ir.Affine) ir.Affine {
	switch {
	case p.Proves(index):
		return index
	case p.Less(index, ir.Fixed(0)):
		return index.Plus(size)
	}
	return p.derive(ir.Wrapped, index, size)
}
