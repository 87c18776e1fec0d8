package elemwise

// Option changes one call. Options go among its operands, in any place.
type Option interface{ apply(*options) }

type options struct {
	order   Order
	device  *Device
	generic bool
}

// Order is a way to lay an array out in memory. As an [Option], it sets the layout
// of the outputs that a call allocates.
type Order uint8

// The orders, by NumPy's names.
const (
	OrderK Order = iota // the inputs' order of axes; the default
	OrderC              // the last axis is fastest
	OrderF              // the first axis is fastest
)

func (order Order) apply(o *options) { o.order = order }

type onDevice struct{ device *Device }

// On names the device for a call that has no array among its operands.
func On(dev *Device) Option { return onDevice{dev} }

func (on onDevice) apply(o *options) { o.device = on.device }

type generic struct{}

// Generic runs the one variant of a kernel that is right for any layout, rather
// than one tuned to the operands. It is slower, and gives the same results.
func Generic() Option { return generic{} }

func (generic) apply(o *options) { o.generic = true }

// NamedArg is an operand for the argument of a given name.
type NamedArg struct {
	Name  string
	Value any
}

// Named passes an operand by name. The operands with no name go to the remaining
// arguments, in order.
func Named(name string, value any) NamedArg { return NamedArg{name, value} }
