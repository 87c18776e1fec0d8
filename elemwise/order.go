package elemwise

import (
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/layout"
)

// Order is a way to lay an array out in memory. As an [Option], it sets the layout
// of the outputs that a call allocates.
type Order uint8

// The orders, by NumPy's names.
const (
	OrderK = Order(layout.OrderK) // the inputs' order of axes; the default
	OrderC = Order(layout.OrderC) // the last axis is fastest
	OrderF = Order(layout.OrderF) // the first axis is fastest
)

// ParseOrder reads "K", "C" or "F", in either letter case.
func ParseOrder(text string) (Order, error) {
	order, err := layout.ParseOrder(text)
	if err != nil {
		return OrderK, errs.Mark(err, ErrArgs)
	}
	return Order(order), nil
}

// String returns the order's letter.
func (order Order) String() string { return layout.Order(order).String() }

func (order Order) apply(o *options) { o.Order = layout.Order(order) }
