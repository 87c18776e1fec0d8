package tiletest_test

import (
	"math"

	"github.com/gpuelem/gpuelem/dtype"
)

func fillBetween(d dice, values []float64, low, high int) {
	for i := range values {
		values[i] = float64(d.between(low, high))
	}
}

// odd numbers keep a running product from becoming 0.
func odd(d dice, _ dtype.Type, into []float64) {
	for i := range into {
		into[i] = float64(d.Uint32() | 1)
	}
}

// extreme gives stretches, long and short, of a type's lowest value, of its highest, and of mixtures with many ties.
func extreme(d dice, t dtype.Type, into []float64) {
	low, high := 0.0, math.Ldexp(1, 8*t.Size())-1
	switch t.Kind() {
	case dtype.Signed:
		low, high = -(high+1)/2, (high-1)/2
	case dtype.Unsigned:
	default:
		if low, high = math.Inf(-1), math.Inf(1); t == dtype.Bool {
			low, high = 0, 1
		}
	}
	choices := []float64{low, high, min(low+1, high), max(high-1, low), 0, 1}
	if math.IsInf(high, 0) {
		choices[2], choices[3] = math.NaN(), -1
	}
	for len(into) > 0 {
		stretch := into[:min(len(into), d.between(1, 4<<d.IntN(17)))]
		usual, rarity := choices[d.IntN(2+d.IntN(2)*4)], 1<<d.IntN(20)
		for i := range stretch {
			if stretch[i] = usual; d.IntN(rarity) == 0 {
				stretch[i] = choices[d.IntN(len(choices))]
			}
		}
		into = into[len(stretch):]
	}
}
