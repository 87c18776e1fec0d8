package prove_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
)

// A bound that is too small would give an array too little memory.
func TestBoundsOfTheLengthsOfSlices(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	tight := 0
	for trial := range 500 {
		var p prove.Prover
		n := dimension(&p, "n")
		parameter := p.Symbol(ir.Parameter, "w", ir.Fixed(-100), ir.Fixed(100))
		parameter.Uniform = true
		counter := p.Symbol(ir.Counter, "i", zero, n)
		end := func() ir.Affine {
			a := counter.Affine().PlusTimes(parameter.Affine(), random.Int64N(3)-1).Shift(random.Int64N(7) - 3)
			if random.IntN(2) == 0 {
				a = p.Max(a, zero)
			}
			return p.Min(p.Max(p.Wrapped(a, n), zero), n)
		}
		length := p.Max(end().Minus(end()), zero)
		bound, ok := p.UpperBound(length)
		if !ok || !bound.Uniform() {
			t.Fatalf("trial %d has no bound", trial)
		}
		if bound.Value([]int64{1000, 3}) < 20 {
			tight++
		}

		for range 100 {
			size := 1 + random.Int64N(12)
			dims, i := []int64{size, random.Int64N(31) - 15}, random.Int64N(size)
			if got, most := valueAt(length, dims, i), bound.Value(dims); got > most {
				t.Fatalf("trial %d: the length is %d, and its bound %d, for %v and i = %d", trial, got, most, dims, i)
			}
		}
	}
	if tight < 100 {
		t.Errorf("only %d bounds are a window's width, which tests too little", tight)
	}
}

func valueAt(a ir.Affine, dims []int64, counter int64) int64 {
	sum := a.Const
	for _, term := range a.Terms {
		value := counter
		switch {
		case term.Uniform:
			value = term.Affine().Value(dims)
		case term.Var == nil:
			x, y := ir.Fixed(valueAt(term.A, dims, counter)), ir.Fixed(valueAt(term.B, dims, counter))
			value = new(prove.Prover).Derive(term.Kind, x, y).Const
		}
		sum += term.Times * value
	}
	return sum
}
