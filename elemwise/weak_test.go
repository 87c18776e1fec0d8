package elemwise_test

import (
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// Package math/big has Python's integers. Each function here gives nil where Python raises an error.
var pythonOperations = map[string]func(a, b *big.Int) *big.Int{
	"a + b":     func(a, b *big.Int) *big.Int { return new(big.Int).Add(a, b) },
	"a - b":     func(a, b *big.Int) *big.Int { return new(big.Int).Sub(a, b) },
	"a * b":     func(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) },
	"-a":        func(a, _ *big.Int) *big.Int { return new(big.Int).Neg(a) },
	"~a":        func(a, _ *big.Int) *big.Int { return new(big.Int).Not(a) },
	"abs(a)":    func(a, _ *big.Int) *big.Int { return new(big.Int).Abs(a) },
	"square(a)": func(a, _ *big.Int) *big.Int { return new(big.Int).Mul(a, a) },
	"gcd(a, b)": func(a, b *big.Int) *big.Int { return new(big.Int).GCD(nil, nil, a, b) },
	"a // b":    floorDivide,
	"a % b": func(a, b *big.Int) *big.Int {
		if q := floorDivide(a, b); q != nil {
			return q.Sub(a, q.Mul(q, b))
		}
		return nil
	},
	"lcm(a, b)": func(a, b *big.Int) *big.Int {
		product := new(big.Int).Mul(a, b)
		if product.Sign() == 0 {
			return product
		}
		return product.Div(product.Abs(product), new(big.Int).GCD(nil, nil, a, b))
	},
	"a ** b": byCount(func(a *big.Int, n uint) *big.Int { return new(big.Int).Exp(a, big.NewInt(int64(n)), nil) }),
	"a << b": byCount(new(big.Int).Lsh),
	"a >> b": byCount(new(big.Int).Rsh),
}

func floorDivide(a, b *big.Int) *big.Int {
	if b.Sign() == 0 {
		return nil
	}
	quotient := new(big.Rat).SetFrac(a, b)
	return new(big.Int).Div(quotient.Num(), quotient.Denom())
}

// byCount cuts a large count down to one of the same parity, which gives the same result or one that is as much too large.
func byCount(f func(*big.Int, uint) *big.Int) func(a, b *big.Int) *big.Int {
	return func(a, b *big.Int) *big.Int {
		switch {
		case b.Sign() < 0:
			return nil
		case b.BitLen() > 7:
			return f(a, 128+b.Bit(0))
		}
		return f(a, uint(b.Int64()))
	}
}

func TestWeakIntegersGivePythonsValueOrAFault(t *testing.T) {
	var signed, unsigned []*big.Int
	for _, n := range []int64{0, 1, -1, 2, -2, 10, 18, 19, 63, 64, 3037000499, -3037000500, 1 << 62, math.MaxInt64, math.MinInt64} {
		signed = append(signed, big.NewInt(n))
	}
	for _, n := range []uint64{1 << 63, math.MaxUint64} {
		unsigned = append(unsigned, new(big.Int).SetUint64(n))
	}
	for expr, python := range fixture.SampleMap(3, pythonOperations) {
		t.Run(expr, func(t *testing.T) {
			t.Parallel()
			k := elemwise.MustKernel("a, b -> out", "out = "+expr)
			check := func(a, b *big.Int, fits func(*big.Int) bool) {
				got, want := "a fault", "a fault"
				if n := python(a, b); n != nil && fits(n) {
					want = n.String()
				}
				out := must(k.Call(a, b, elemwise.On(dev)))
				defer out.Close()
				if err := out.Wait(t.Context()); err == nil {
					got = out.String()
				} else if !errors.Is(err, elemwise.ErrFault) {
					t.Fatal(err)
				}
				if got != want {
					t.Errorf("with %d and %d, got %s, want %s", a, b, got, want)
				}
			}
			for _, a := range signed {
				for _, b := range signed {
					check(a, b, (*big.Int).IsInt64)
				}
			}
			for _, a := range unsigned {
				for _, b := range append(unsigned, big.NewInt(0), big.NewInt(1), big.NewInt(2)) {
					check(a, b, (*big.Int).IsUint64)
				}
			}
		})
	}
}

func TestWeakIntegersDoNotWrapInAnyBody(t *testing.T) {
	for name, c := range map[string]struct {
		signature, body string
		fits, tooLarge  int
		want            float64
	}{
		"power":      {"x, k", "out = x * 10**k", 18, 19, 1e18},
		"polynomial": {"x, k", "out = x * 12/(k*k*k - k)", 3, 3_000_000, 0.5},
		"size":       {"x[n], k", "out = sum(x) * (n + k)**3", 1, 3_000_000, 8},
		"indexed":    {"x[n], k", "out = x[0] * (4096*max(4096*max(4096*max(4096*max(4096*n, 1), 1), 1), 1) * k)", 1, 8, 1 << 60},
		"factorial":  {"x, k", "f = 1; for i := range k { f *= i + 1 }; out = x * f", 20, 21, 2432902008176640000},
		"doubling":   {"x[n], k", "p = 1; for range k { p += p }; out = x[0] * p", 62, 63, 1 << 62},
		"counter":    {"x, k", "out = x; for i := k; i <= k + 1; i++ { out += x }", 5, math.MaxInt64 - 1, 3},
		"round":      {"x, k", "out = x * (round(k, -3) - k)", 1700000000123456789, math.MaxInt64, 211},
		"tie":        {"x, k", "out = x * round(k, -19)", -5e18, -5e18 - 1, 0},
		"index":      {"x, k", "out = x * (index(0) + 10)**k", 18, 19, 1e18},
		"Collatz":    {"x, k", "m, out = k, 0*x; for m != 1 { m = m%2 ? 3*m + 1 : m//2; out += x }", 27, math.MaxInt64, 111},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k, x := elemwise.MustKernel(c.signature+" -> out", c.body), arrayOf(1.0)
			wantElements(t, must(k.Call(x, c.fits)), c.want)
			if err := must(k.Call(x, c.tooLarge)).Wait(t.Context()); !errors.Is(err, elemwise.ErrFault) {
				t.Errorf("with %d, got %v, want a fault", c.tooLarge, err)
			}
		})
	}
}

func TestWhatWrapsInNumPyStillWraps(t *testing.T) {
	t.Parallel()
	k := elemwise.MustKernel("a, k -> array, converted, indexed, masked, low", `
		array, converted, indexed = a*k, int64(k)*k, (index(0) + 3)*k
		masked, low = (k*k + 1) & 0xffffffff, k*k*k % 2**16`)
	const large = 1<<62 + 3
	got := must(k.CallAll(arrayOf[int64](4), large))
	for i, want := range []int64{12, math.MinInt64 + 9, -1<<62 + 9, 10, 27} {
		wantElements(t, got[i], want)
	}
}

// A kernel that can fault costs each call a status.
func TestCountingNeedsNoCheck(t *testing.T) {
	for signature, body := range map[string]string{
		"x, k -> out":      "c = 0; for i := range k { if x > i { c += 1 } }; for j := k; j < 9; j++ { c++ }; out = x*(2*c + 1) * (-1)**3",
		"x[n], k -> out":   "out = sum(x) / (n - 1) + var(x, ddof=k)",
		"x[m,n], k -> out": "out = mean(x[1:]) + x.size + argmax(x.T, keepdims=true)[0, 0]*(2*n + m//3)",
	} {
		source := must(elemwise.MustKernel(signature, body).Source(elemwise.Placeholder(dtype.Float32, 20, 20), 2))
		if strings.Contains(source, "or_fault") {
			t.Errorf("%s has a check:\n%s", body, source)
		}
	}
}
