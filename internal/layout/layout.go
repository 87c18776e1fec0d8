// Package layout is the arithmetic of shapes and strides: views, broadcasting,
// axis order, coalescing and overlap. It knows nothing of types or memory, so
// strides and offsets count elements.
package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxRank is the most axes that an array may have.
const MaxRank = 64

// MaxSize keeps byte offsets within an int for the widest element, of 16 bytes.
const MaxSize = 1 << 58

// Layout places an array's elements in a buffer. Its slices are never changed,
// so layouts may share them. The zero Layout is a 0-d array.
type Layout struct {
	Shape   []int
	Strides []int
	Offset  int
}

// CheckShape refuses negative sizes, and shapes past the limits.
func CheckShape(shape []int) error {
	if err := checkRank(len(shape)); err != nil {
		return err
	}
	size := 1
	for _, n := range shape {
		if n < 0 {
			return fmt.Errorf("shape %s has a negative size", Format(shape))
		}
		if n > MaxSize/size {
			return fmt.Errorf("shape %s is past the limit of 2^58 elements", Format(shape))
		}
		size *= max(n, 1)
	}
	return nil
}

func checkRank(rank int) error {
	if rank > MaxRank {
		return fmt.Errorf("%d axes are past the limit of %d", rank, MaxRank)
	}
	return nil
}

// C returns the dense layout whose last axis is fastest.
func C(shape []int) Layout {
	return dense(shape, func(i int) int { return len(shape) - 1 - i })
}

// F returns the dense layout whose first axis is fastest.
func F(shape []int) Layout {
	return dense(shape, func(i int) int { return i })
}

// dense packs shape, given which axis is the i-th fastest.
func dense(shape []int, axisAt func(i int) int) Layout {
	rank := len(shape)
	both := make([]int, 2*rank)
	l := Layout{Shape: both[:rank:rank], Strides: both[rank:]}
	copy(l.Shape, shape)
	stride := 1
	for i := range rank {
		axis := axisAt(i)
		l.Strides[axis] = stride
		stride *= max(shape[axis], 1)
	}
	return l
}

// Size returns the number of elements in a shape.
func Size(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// IsC reports whether the elements lie in C order with no gaps.
func (l Layout) IsC() bool { return l.isDense(len(l.Shape)-1, -1) }

// IsF reports whether the elements lie in Fortran order with no gaps.
func (l Layout) IsF() bool { return l.isDense(0, 1) }

func (l Layout) isDense(fastest, step int) bool {
	stride := 1
	for i := range l.Shape {
		axis := fastest + i*step
		if l.Shape[axis] != 1 && l.Strides[axis] != stride {
			return slices.Contains(l.Shape, 0)
		}
		stride *= l.Shape[axis]
	}
	return true
}

// Format writes a shape as NumPy does, such as (3,) or (3,2).
func Format(shape []int) string {
	sizes := make([]string, len(shape))
	for i, n := range shape {
		sizes[i] = strconv.Itoa(n)
	}
	if len(shape) == 1 {
		return "(" + sizes[0] + ",)"
	}
	return "(" + strings.Join(sizes, ",") + ")"
}

func (l *Layout) push(size, stride int) {
	l.Shape = append(l.Shape, size)
	l.Strides = append(l.Strides, stride)
}

func abs(x int) int { return max(x, -x) }
