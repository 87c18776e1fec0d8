package prove_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
)

var zero = ir.Fixed(0)

func dimension(p *prove.Prover, name string) ir.Affine {
	s := p.Symbol(ir.Dimension, name, zero, zero)
	s.Uniform = true
	return s.Affine()
}

func TestIndicesOfALoop(t *testing.T) {
	var p prove.Prover
	n, m := dimension(&p, "n"), dimension(&p, "m")
	i := p.Symbol(ir.Counter, "i", zero, n).Affine()
	p.Assume(n.Shift(-1)) // as it is inside the loop
	j := p.Symbol(ir.Counter, "j", zero, i).Affine()
	for _, c := range []struct {
		text    string
		index   ir.Affine
		inRange bool
	}{
		{"i", i, true},
		{"n - 1 - i", n.Minus(i).Shift(-1), true},
		{"i - j - 1", i.Minus(j).Shift(-1), true},
		{"i // 2", p.Quotient(i, 2), true},
		{"min(i + 1, n - 1)", p.Min(i.Shift(1), n.Shift(-1)), true},
		{"i - 1, from the end if negative", p.Wrapped(i.Shift(-1), n), true},
		{"i + 1", i.Shift(1), false},
		{"i - 1", i.Shift(-1), false},
		{"i + j", i.Plus(j), false},
		{"max(i, m)", p.Max(i, m), false},
	} {
		if got := p.Proves(c.index) && p.Less(c.index, n); got != c.inRange {
			t.Errorf("0 <= %s < n is proved: %t, want %t", c.text, got, c.inRange)
		}
	}
}

func TestFactsLastUntilTheyAreRestored(t *testing.T) {
	var p prove.Prover
	n, m := dimension(&p, "n"), dimension(&p, "m")
	i := p.Symbol(ir.Counter, "i", zero, m).Affine()
	before := p.Facts
	p.Assume(n.Minus(m))
	if !p.Less(i, n) {
		t.Error("i < m <= n does not prove i < n")
	}
	if prove.Always(prove.Below(i, n)) {
		t.Error("Always used a fact")
	}
	if !p.Min(n, m).Equal(m) {
		t.Error("min(n, m) is not m, though m <= n")
	}
	p.Facts = before
	if p.Less(i, n) {
		t.Error("the fact outlived its scope")
	}
}

func TestEqualComputationsShareASymbol(t *testing.T) {
	var p prove.Prover
	n, m := dimension(&p, "n"), dimension(&p, "m")
	if !p.Min(n, m).Equal(p.Min(n, m)) {
		t.Error("min(n, m) has two symbols")
	}
	if p.Min(n, m).Equal(p.Max(n, m)) {
		t.Error("min(n, m) and max(n, m) have one symbol")
	}
	if !p.Quotient(n.Scale(4).Shift(-1), 2).Equal(n.Scale(2).Shift(-1)) {
		t.Error("(4*n - 1) // 2 is not 2*n - 1")
	}
}

// A wrong proof would take the check off an index that is out of range.
func TestWhatIsProvedIsTrue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	proofs := 0
	for trial := range 3000 {
		var p prove.Prover
		known := []ir.Affine{dimension(&p, "n"), dimension(&p, "m")}
		sum := func() ir.Affine {
			a := ir.Fixed(random.Int64N(7) - 3)
			for range 2 {
				a = a.PlusTimes(known[random.IntN(len(known))], random.Int64N(5)-2)
			}
			return a
		}
		for _, derive := range []func(a, b ir.Affine) ir.Affine{p.Min, p.Max, p.Wrapped} {
			known = append(known, derive(sum(), sum()), p.Quotient(sum(), 2+random.Int64N(3)))
		}
		fact, claim := sum(), sum()
		p.Assume(fact)
		if !p.Proves(claim) {
			continue
		}
		proofs++
		for sizes := range int64(64) {
			dims := []int64{sizes / 8, sizes % 8}
			if fact.Value(dims) >= 0 && claim.Value(dims) < 0 {
				t.Fatalf("trial %d: a proved integer is %d for the sizes %v", trial, claim.Value(dims), dims)
			}
		}
	}
	if proofs < 500 {
		t.Errorf("only %d claims were proved, which tests too little", proofs)
	}
}
