package elemwise

import "strings"

// Order is a way to lay an array out in memory. As an [Option], it sets the layout
// of the outputs that a call allocates.
type Order uint8

// The orders, by NumPy's names.
const (
	OrderK Order = iota // the inputs' order of axes; the default
	OrderC              // the last axis is fastest
	OrderF              // the first axis is fastest
)

// ParseOrder reads "K", "C" or "F", in either letter case.
func ParseOrder(text string) (Order, error) {
	for order := range OrderF + 1 {
		if strings.EqualFold(text, order.String()) {
			return order, nil
		}
	}
	return OrderK, errorf(ErrArgs, "order %q is not C, F or K", text)
}

// String returns the order's letter.
func (order Order) String() string { return [...]string{"K", "C", "F", "?"}[min(order, OrderF+1)] }

func (order Order) apply(o *options) { o.order = order }
