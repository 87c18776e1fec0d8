package sweep

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/operand"
)

// draw is the chance behind one call. How many numbers a class takes from it should not
// depend on elements, so that the same seed gives the same kind of call at any size.
type draw struct {
	*rand.Rand
	dtype    dtype.Type
	elements int // about how many the call should loop over
	largest  int // the bytes of the largest array so far
}

func (d *draw) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d *draw) oneIn(n int) bool { return d.IntN(n) == 0 }

// logUniform cuts the range down to the elements, which only a tiny sweep is short of.
func (d *draw) logUniform(low, high int) int {
	high = min(high, max(2, d.elements))
	low = min(low, high)
	return min(high, int(float64(low)*math.Pow(float64(high+1)/float64(low), d.Float64())))
}

// size draws one that is log-uniform, and then made round, odd or prime if the range allows.
func (d *draw) size(low, high int) int {
	n := d.logUniform(low, high)
	if near := d.near(n); low <= near && near <= high {
		return near
	}
	return n
}

// near returns a number close to n that is round, odd or prime.
func (d *draw) near(n int) int {
	switch d.IntN(6) {
	case 0, 1: // three binary digits, as in 768
		return roundTo(n, 1<<max(0, bits.Len(uint(n))-3))
	case 2: // two decimal ones, as in 1200
		return roundTo(n, int(math.Pow10(max(0, int(math.Log10(float64(n)))-1))))
	case 3, 4:
		return n | 1
	}
	return nextPrime(n)
}

func roundTo(n, unit int) int { return (n + unit/2) / unit * unit }

func nextPrime(n int) int {
	for !big.NewInt(int64(n)).ProbablyPrime(0) { // which is exact below 2^64
		n++
	}
	return n
}

// shape draws rank sizes of at least low, which with the others make up about the elements.
func (d *draw) shape(rank, low int, others ...int) []int {
	left := float64(d.elements) / float64(layout.Size(others))
	// Cuts at uniform places in the logarithm make every way to share it out as likely.
	cuts := []float64{0, 1}
	for range rank - 1 {
		cuts = append(cuts, d.Float64())
	}
	slices.Sort(cuts)
	spare := max(1, left/math.Pow(float64(low), float64(rank)))
	shape := make([]int, rank)
	for i := range shape {
		shape[i] = int(float64(low) * math.Pow(spare, cuts[i+1]-cuts[i]))
	}
	// The longest axis comes last, and makes up for the others' rounding.
	slices.Sort(shape)
	for i, n := range shape {
		if i == rank-1 {
			n = max(low, int(left))
		}
		shape[i] = max(low, d.near(n))
		left /= float64(shape[i])
	}
	d.Shuffle(rank, func(i, j int) { shape[i], shape[j] = shape[j], shape[i] })
	return shape
}

// endingIn draws a shape that has up to maxAxes axes before the given ones.
func (d *draw) endingIn(maxAxes int, last ...int) []int {
	return append(d.shape(d.between(1, maxAxes), 2, last...), last...)
}

// someAxes marks at least one axis.
func (d *draw) someAxes(rank int) []bool {
	set, marked := d.between(1, 1<<rank-1), make([]bool, rank)
	for axis := range marked {
		marked[axis] = set>>axis&1 == 1
	}
	return marked
}

// array returns the operand for random data of a shape.
func (d *draw) array(shape ...int) string {
	d.largest = max(d.largest, layout.Size(shape)*d.dtype.Size())
	return operand.RandomText(d.dtype, shape)
}

func pick[T any](d *draw, choices ...T) T { return choices[d.IntN(len(choices))] }
