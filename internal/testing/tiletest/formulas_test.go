package tiletest_test

import (
	"math"
	"slices"

	"github.com/gpuelem/gpuelem/elemwise"
)

// This file has the kernels with a core dimension.

func total(row []float64) (sum float64) {
	for _, x := range row {
		sum += x
	}
	return sum
}

func cumsumInGo(rows [][]float64) {
	sum := 0.0
	for i, x := range rows[0] {
		sum += x
		rows[1][i] = sum
	}
}

// firstBest is NumPy's argmax, or with a sign of -1 its argmin. A NaN beats any number.
func firstBest(row []float64, sign float64) float64 {
	best := 0
	for i, x := range row {
		if math.IsNaN(x) {
			return float64(i)
		}
		if sign*x > sign*row[best] {
			best = i
		}
	}
	return float64(best)
}

// affineInGo stores the running results, or only the last if the outputs have room for one.
func affineInGo(rows [][]float64) {
	p, q := uint32(1), uint32(0)
	for i, c := range rows[0] {
		p, q = p*uint32(c), q*uint32(c)+uint32(rows[1][i])
		place := min(i, len(rows[2])-1)
		rows[2][place], rows[3][place] = float64(p), float64(q)
	}
}

// checked makes z a copy of x, and faults on a negative power unless x is from 1 to 11.
const checked = "z = where(1 ** ((int32(x) - 1) * (11 - int32(x))) == 1, x, 0); "

// The affine recurrence does not commute, so it shows any term that is out of its place.
var affine = elemwise.MustKernel("a, b, c, d -> p, q", "p = a*c; q = b*c + d").Associative()

var (
	affineReduce     = formula{kernel: affine.Folded(elemwise.MethodReduce), names: "a b p q", inGo: affineInGo}
	affineAccumulate = formula{kernel: affine.Folded(elemwise.MethodAccumulate), names: "a b p q", inGo: affineInGo}

	sumFrom = formula{kernel: elemwise.Ufunc("sum"), names: "x out", options: []any{elemwise.Initial(1000)}, inGo: func(rows [][]float64) {
		rows[1][0] = 1000 + total(rows[0])
	}}
	maskedSum = formula{kernel: elemwise.Ufunc("sum"), names: "x where out", inGo: func(rows [][]float64) {
		rows[2][0] = 0
		for i, x := range rows[0] {
			rows[2][0] += x * rows[1][i]
		}
	}}
	sumAndMean = formula{kernel: elemwise.MustKernel("x[n] -> s, m", "s = sum(x); m = mean(x)"), names: "x s m", inGo: func(rows [][]float64) {
		rows[1][0] = total(rows[0])
		rows[2][0] = rows[1][0] / float64(len(rows[0]))
	}}
	extremes = formula{kernel: elemwise.MustKernel("x[n] -> i, j, high, low", "i = argmax(x); j = argmin(x); high = max(x); low = min(x)"), names: "x i j high low",
		inGo: func(rows [][]float64) {
			x := rows[0]
			rows[1][0], rows[2][0], rows[3][0], rows[4][0] = firstBest(x, 1), firstBest(x, -1), slices.Max(x), slices.Min(x)
		}}
	argmax = formula{kernel: elemwise.MustKernel("x[n] -> i", "i = argmax(x)"), names: "x i", inGo: func(rows [][]float64) {
		rows[1][0] = firstBest(rows[0], 1)
	}}
	// This has two arrays, a number for each core, and a scalar.
	weighted = formula{
		kernel: elemwise.MustKernel("x[n], w[n], c, k -> out", checked+"out = sum(z*w - c) + k*c"), names: "x w c out",
		options: []any{elemwise.Named("k", 3)}, faults: true,
		inGo: func(rows [][]float64) {
			rows[3][0] = 3 * rows[2][0]
			for i, x := range rows[0] {
				rows[3][0] += x*rows[1][i] - rows[2][0]
			}
		},
	}

	cumsum = formula{kernel: elemwise.MustKernel("x[n] -> y[n]", "y = cumsum(x)"), names: "x y", inGo: cumsumInGo}
	// In place, this faults if it meets one of its own results, and its total shows that too.
	checkedCumsum = formula{kernel: elemwise.MustKernel("x[n] -> y[n], s", checked+"y = cumsum(z); s = sum(z)"), names: "x y s", faults: true,
		inGo: func(rows [][]float64) {
			cumsumInGo(rows)
			rows[2][0] = total(rows[0])
		}}
	scanThenReduce = formula{kernel: elemwise.MustKernel("x[n] -> out", "out = max(cumsum(x - 6))"), names: "x out", inGo: func(rows [][]float64) {
		sum, peak := 0.0, math.Inf(-1)
		for _, x := range rows[0] {
			sum += x - 6
			peak = max(peak, sum)
		}
		rows[1][0] = peak
	}}
	twoScans = formula{kernel: elemwise.MustKernel("x[n] -> y[n]", "s = cumsum(x - 6); y = cummax(s) - s"), names: "x y", inGo: func(rows [][]float64) {
		sum, peak := 0.0, math.Inf(-1)
		for i, x := range rows[0] {
			sum += x - 6
			peak = max(peak, sum)
			rows[1][i] = peak - sum
		}
	}}

	threePasses = formula{
		kernel: elemwise.MustKernel("x[n] -> y[n], s", checked+"m = max(z); s = sum(m - z); y = z*m + s % 64"), names: "x y s", faults: true,
		inGo: func(rows [][]float64) {
			m := slices.Max(rows[0])
			rows[2][0] = m*float64(len(rows[0])) - total(rows[0])
			rest := math.Mod(rows[2][0], 64)
			for i, x := range rows[0] {
				rows[1][i] = x*m + rest
			}
		},
	}
	twoPasses = formula{kernel: elemwise.MustKernel("x[n] -> y[n]", "y = x + sum(x)"), names: "x y", inGo: func(rows [][]float64) {
		sum := total(rows[0])
		for i, x := range rows[0] {
			rows[1][i] = x + sum
		}
	}}
	// Like a layer norm, this loads its weights only in its last pass.
	scaled = formula{
		kernel: elemwise.MustKernel("x[n], g[n], b[n], k -> y[n]", checked+"y = (z + sum(z) % 8)*g + b*k"), names: "x g b y",
		options: []any{elemwise.Named("k", 3)}, faults: true,
		inGo: func(rows [][]float64) {
			rest := math.Mod(total(rows[0]), 8)
			for i, x := range rows[0] {
				rows[3][i] = (x+rest)*rows[1][i] + 3*rows[2][i]
			}
		},
	}
	gained = formula{kernel: elemwise.MustKernel("x[n], g[n], c -> y[n], i", "y = x*g + sum(x - g) + c; i = argmax(x*g)"), names: "x g c y i",
		inGo: func(rows [][]float64) {
			for i, x := range rows[0] {
				rows[3][i] = x * rows[1][i]
			}
			rows[4][0] = firstBest(rows[3], 1)
			sum := total(rows[0]) - total(rows[1]) + rows[2][0]
			for i := range rows[3] {
				rows[3][i] += sum
			}
		}}
)
