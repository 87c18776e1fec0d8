package reducetest_test

import (
	"hash/crc32"
	"math/bits"

	"github.com/gpuelem/gpuelem/elemwise"
)

// These formulas are also in testdata/values.py, so that no large array need be stored.

func scrambled(seed, size int) []uint32 {
	values := make([]uint32, size)
	for i := range values {
		h := uint32(i+seed*7919) * 0x9E3779B1
		h = (h ^ h>>15) * 0x85EBCA6B
		values[i] = h ^ h>>13
	}
	return values
}

// steps returns small integers of either sign, whose sums are exact in any order. None is zero,
// so none can go missing unseen. Each magnitude is four times as rare as the last, so at any
// length the largest is hard to find, and often tied.
func steps(seed, size int) []float32 {
	values := make([]float32, size)
	for i, h := range scrambled(seed, size) {
		values[i] = float32((1 + bits.TrailingZeros32(h)/2) * (1 - 2*int(h>>31)))
	}
	return values
}

func digest(arrays ...*elemwise.Array) (sum uint32) {
	for _, a := range arrays {
		sum = crc32.Update(sum, crc32.IEEETable, must(a.Bytes()))
	}
	return sum
}
