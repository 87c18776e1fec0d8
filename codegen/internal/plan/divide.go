package plan

import "math/bits"

// With these, i / size is (mulhi(i, magic) + i) >> shift, for any i whose top bit
// is clear (Granlund and Montgomery, 1994).
func shift(size int) uint64 { return uint64(bits.Len(uint(size - 1))) }

func magic(size int, wide bool) uint64 {
	excess := 1<<shift(size) - uint64(size)
	if !wide {
		return excess<<32/uint64(size) + 1
	}
	quotient, _ := bits.Div64(excess, 0, uint64(size))
	return quotient + 1
}
