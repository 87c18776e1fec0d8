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

func TestIndicesOfMergedAxes(t *testing.T) {
	var p prove.Prover
	h, w := dimension(&p, "h"), dimension(&p, "w")
	p.Assume(h.Shift(-1), w.Shift(-1))
	size := p.Product(h, w)
	i := p.Symbol(ir.Counter, "i", zero, h).Affine()
	j := p.Symbol(ir.Counter, "j", zero, w).Affine()
	k := p.Symbol(ir.Counter, "k", zero, size).Affine()
	flat := p.Product(i, w).Plus(j)
	for text, pair := range map[string][2]ir.Affine{
		"i*w + j < h*w": {flat, size},
		"k // w < h":    {p.Divide(k, w), h},
		"k % w < w":     {p.Remainder(k, w), w},
	} {
		if !p.Proves(pair[0]) || !p.Less(pair[0], pair[1]) {
			t.Errorf("0 <= %s is not proved", text)
		}
	}
	for text, pair := range map[string][2]ir.Affine{
		"w*(i + 1) is i*w + w":    {p.Product(w, i.Shift(1)), p.Product(i, w).Plus(w)},
		"h*w // w is h":           {p.Divide(size, w), h},
		"(i*w + j) // w is i":     {p.Derive(ir.Quotient, flat, w), i},
		"(i*w + j) % w is j":      {p.Derive(ir.Remainder, flat, w), j},
		"h*(w+2) // (w+2) is h":   {p.Divide(p.Product(h, w.Shift(2)), w.Shift(2)), h},
		"(j - 1) % w has no % in": {p.Remainder(j.Shift(-1), w), p.Wrapped(j.Shift(-1), w)},
	} {
		if !pair[0].Equal(pair[1]) {
			t.Errorf("not so: %s", text)
		}
	}
}

func TestProductsAndDivisionsKeepTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 1000 {
		var p prove.Prover
		known := []ir.Affine{dimension(&p, "n"), dimension(&p, "m")}
		sum := func() ir.Affine {
			a := ir.Fixed(random.Int64N(7) - 3)
			for range random.IntN(3) {
				a = a.PlusTimes(known[random.IntN(len(known))], random.Int64N(4)-1)
			}
			return a
		}
		fact := sum()
		p.Assume(fact)
		for range 2 {
			a, b, rest := sum(), sum(), sum()
			dividend := p.Product(a, b).Plus(rest)
			quotient, remainder := p.Divide(dividend, b), p.Remainder(dividend, b)
			known = append(known, dividend, quotient, remainder)
			claim := sum().Plus(sum())
			isProved := p.Proves(claim)
			for sizes := range int64(36) {
				dims := []int64{sizes / 6, sizes % 6}
				if fact.Value(dims) < 0 {
					continue
				}
				x, y := a.Value(dims)*b.Value(dims)+rest.Value(dims), b.Value(dims)
				want := [3]int64{x, 0, 0}
				if y > 0 {
					want[2] = (x%y + y) % y
					want[1] = (x - want[2]) / y
				}
				if got := [3]int64{dividend.Value(dims), quotient.Value(dims), remainder.Value(dims)}; got != want {
					t.Fatalf("trial %d: got %v, want %v for the sizes %v", trial, got, want, dims)
				}
				if isProved && claim.Value(dims) < 0 {
					t.Fatalf("trial %d: a proved integer is %d for the sizes %v", trial, claim.Value(dims), dims)
				}
			}
		}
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
