package layout

import (
	"fmt"
	"strings"
)

// K returns the dense layout whose axes are in the order that the inputs agree
// on, and in C order where they disagree or say nothing: NumPy's order='K'.
func K(shape []int, inputs []Layout) Layout {
	var fastest [MaxRank]int
	rank := len(shape)
	for placed := range rank {
		axis, to := rank-1-placed, placed
		for i := placed - 1; i >= 0; i-- {
			faster, known := isFaster(axis, fastest[i], rank, inputs)
			if known && !faster {
				break
			}
			if known {
				to = i
			}
		}
		copy(fastest[to+1:placed+1], fastest[to:placed])
		fastest[to] = axis
	}
	return dense(shape, func(i int) int { return fastest[i] })
}

// isFaster reports whether axis a has the smaller stride in every input that
// moves along both a and b, and whether there is such an input.
func isFaster(a, b, rank int, inputs []Layout) (faster, known bool) {
	for i := range inputs {
		strideA, strideB := abs(inputs[i].StrideAlong(a, rank)), abs(inputs[i].StrideAlong(b, rank))
		if strideA == 0 || strideB == 0 {
			continue
		}
		if strideA >= strideB {
			return false, true
		}
		known = true
	}
	return known, known
}

// Order is a way to lay a new array out in memory.
type Order uint8

// The orders, by NumPy's names.
const (
	OrderK Order = iota
	OrderC
	OrderF
)

// ParseOrder reads "K", "C" or "F", in either letter case.
func ParseOrder(text string) (Order, error) {
	for order := range OrderF + 1 {
		if strings.EqualFold(text, order.String()) {
			return order, nil
		}
	}
	return OrderK, fmt.Errorf("order %q is not C, F or K", text)
}

// String returns the order's letter.
func (order Order) String() string { return [...]string{"K", "C", "F", "?"}[min(order, OrderF+1)] }

// Layout lays out an array that is computed from some inputs.
func (order Order) Layout(shape []int, inputs []Layout) Layout {
	switch order {
	case OrderC:
		return C(shape)
	case OrderF:
		return F(shape)
	}
	return K(shape, inputs)
}
