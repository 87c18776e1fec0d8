package formula

import (
	"math"
	"math/big"
	"testing"
)

func TestAResultIsExactJustWhereItIsPythons(t *testing.T) {
	python := map[string]func(z, a, b *big.Int) *big.Int{
		"add":      (*big.Int).Add,
		"subtract": (*big.Int).Sub,
		"multiply": (*big.Int).Mul,
		"negative": func(z, a, _ *big.Int) *big.Int { return z.Neg(a) },
		"absolute": func(z, a, _ *big.Int) *big.Int { return z.Abs(a) },
		"floor_divide": func(z, a, b *big.Int) *big.Int {
			if b.Sign() == 0 {
				return nil
			}
			exact := new(big.Rat).SetFrac(a, b) // whose denominator is positive, so that Div rounds down
			return z.Div(exact.Num(), exact.Denom())
		},
		"power": func(z, a, b *big.Int) *big.Int {
			if b.Sign() < 0 || b.BitLen() > 8 && a.BitLen() > 1 {
				return nil
			}
			return z.Exp(a, b, nil)
		},
		"left_shift": func(z, a, b *big.Int) *big.Int {
			if b.Sign() < 0 {
				return nil
			}
			return z.Lsh(a, uint(min(b.Int64(), 100)))
		},
	}
	values := []int64{0, 1, -1, 2, -2, 3, -7, 62, 63, 64, 1 << 31, -1 << 32, math.MaxInt64, math.MinInt64}
	for name, apply := range python {
		for _, a := range values {
			for _, b := range values {
				want := apply(new(big.Int), big.NewInt(a), big.NewInt(b))
				fits := want != nil && want.IsInt64()
				if got, isExact := operations[name](a, b); isExact != fits || fits && got != want.Int64() {
					t.Errorf("%s(%d, %d) = %d, %t; Python has %v", name, a, b, got, isExact, want)
				}
			}
		}
	}
}
