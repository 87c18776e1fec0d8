package layout

import "slices"

// MayRepeat reports whether two positions of l could be one element. They cannot if
// each axis steps over all the axes with shorter strides, as it does in every view
// but a broadcast and some of AsStrided's.
func (l Layout) MayRepeat() bool {
	for axis, n := range l.Shape {
		stride, reach := abs(l.Strides[axis]), 0
		for other, size := range l.Shape {
			if inner := abs(l.Strides[other]); inner <= stride && other != axis {
				reach += (size - 1) * inner
			}
		}
		if n > 1 && reach >= stride {
			return Size(l.Shape) > 0
		}
	}
	return false
}

// InStep reports whether two layouts in one buffer, broadcast together, name the
// same element at every position.
func InStep(a, b Layout) bool {
	rank := max(len(a.Shape), len(b.Shape))
	for axis := range rank {
		if a.StrideAlong(axis, rank) != b.StrideAlong(axis, rank) {
			return false
		}
	}
	return a.Offset == b.Offset
}

// searchSteps bounds the time that MayOverlap takes, as the question is NP-hard.
const searchSteps = 1 << 16

// MayOverlap reports whether two layouts in one buffer share an element. It is
// exact, interleaved views included, unless the search is too long to finish.
func MayOverlap(a, b Layout) bool {
	if Size(a.Shape) == 0 || Size(b.Shape) == 0 {
		return false
	}
	// They meet if steps up from a's lowest element and down from b's highest
	// can add up to the distance between the two.
	lowA, _ := a.Bounds()
	_, highB := b.Bounds()
	var room [2 * MaxRank]term
	terms := b.appendTerms(a.appendTerms(room[:0]))
	slices.SortFunc(terms, func(x, y term) int { return y.stride - x.stride })
	reach, divisor := 0, 0
	for i, t := range slices.Backward(terms) {
		divisor = gcd(divisor, t.stride)
		terms[i].restReach, terms[i].divisor = reach, divisor
		reach += t.stride * t.maxTimes
	}
	steps := searchSteps
	return highB >= lowA && canSum(terms, highB-lowA, &steps)
}

// term is a stride that may be taken from 0 to maxTimes times.
type term struct {
	stride, maxTimes int
	restReach        int // the largest sum of the terms after this one
	divisor          int // divides every sum of this term and those after it
}

func (l Layout) appendTerms(terms []term) []term {
	for axis, n := range l.Shape {
		stride := abs(l.Strides[axis])
		if stride == 0 || n == 1 {
			continue
		}
		if same := slices.IndexFunc(terms, func(t term) bool { return t.stride == stride }); same >= 0 {
			terms[same].maxTimes += n - 1
		} else {
			terms = append(terms, term{stride: stride, maxTimes: n - 1})
		}
	}
	return terms
}

func canSum(terms []term, sum int, steps *int) bool {
	if len(terms) == 0 {
		return sum == 0
	}
	t := terms[0]
	if sum%t.divisor != 0 {
		return false
	}
	for times := min(t.maxTimes, sum/t.stride); times >= 0 && sum-times*t.stride <= t.restReach; times-- {
		*steps--
		if *steps < 0 || canSum(terms[1:], sum-times*t.stride, steps) {
			return true
		}
	}
	return false
}

// Bounds returns the lowest and highest offsets of a layout that has elements.
func (l Layout) Bounds() (low, high int) {
	low, high = l.Offset, l.Offset
	for axis, n := range l.Shape {
		reach := (n - 1) * l.Strides[axis]
		low, high = low+min(reach, 0), high+max(reach, 0)
	}
	return low, high
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
