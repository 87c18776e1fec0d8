package elemwise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/layout"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// bind sorts what the caller passed into options and an operand for each argument.
func (c *call) bind(args []any) error {
	if c.kernel.parsed == nil {
		return c.kernel.Err()
	}
	clear(c.Operands)
	args = spreadResults(args)
	for _, arg := range args {
		switch arg := arg.(type) {
		case *Array: // the commonest, which is spared the tests below
		case error:
			return arg
		case NamedArg:
			if err := c.bindNamed(arg); err != nil {
				return err
			}
		case Option:
			arg.apply(&c.given)
		case kernelfile.Call:
			c.bindEntry(arg)
		}
	}
	if c.Order > layout.OrderF {
		return errs.Newf(ErrArgs, "the order must be OrderK, OrderC or OrderF")
	}
	if err := c.bindInOrder(args); err != nil {
		return err
	}
	if err := c.bindOptions(); err != nil {
		return err
	}
	for i, value := range c.values {
		if value == nil && i < len(c.kernel.args) {
			c.Operands[i].Scalar = c.Args[i].Optional // which takes up a parameter, but no memory
			continue
		}
		if err := c.describe(i, value); err != nil {
			return c.about(i, err)
		}
	}
	if i := len(c.kernel.args); c.Masked && c.Operands[i].DType != dtype.Bool {
		return errs.Newf(ErrType, "the mask of Where must be of bools, not %s: compare it with something", c.Operands[i].DType)
	}
	if c.Outer {
		return c.spreadOuter()
	}
	return nil
}

// spreadResults makes an operand of each array, in f(k.CallAll(x)). Go has spread only the list and the error.
func spreadResults(args []any) []any {
	if len(args) < 2 {
		return args
	}
	results, isList := args[0].([]*Array)
	if !isList {
		return args
	}
	spread := make([]any, 0, len(results)+len(args))
	for _, a := range results {
		spread = append(spread, a)
	}
	return append(spread, args[1:]...)
}

func (c *call) bindNamed(named NamedArg) error {
	i := slices.IndexFunc(c.kernel.args, func(arg codegen.Arg) bool { return arg.Name == named.Name })
	switch {
	case i < 0:
		return errs.Newf(ErrArgs, "the kernel has no argument %q (its arguments are %s)", named.Name, c.names(func(int) bool { return true }))
	case c.values[i] != nil:
		return errs.Newf(ErrArgs, "argument %q is given twice", named.Name)
	case named.Value == nil && !c.Args[i].Optional:
		return c.about(i, errNotOperand(nil))
	}
	c.values[i] = named.Value
	return nil
}

func isNamedOrOption(arg any) bool {
	switch arg.(type) {
	case NamedArg, Option, kernelfile.Call:
		return true
	}
	return false
}

// needs reports whether the caller must give argument i.
func (c *call) needs(i int) bool { return (c.givesAll || c.Args[i].In) && !c.Args[i].Optional }

func (c *call) bindInOrder(args []any) error {
	isOpen := func(i int) bool { return c.values[i] == nil && c.needs(i) }
	spare, err := c.spare(args)
	if err != nil {
		return err
	}
	next, extra := 0, 0
	hasNilError := false // from the call that made the operands, as in f(k.Call(x))
	for _, arg := range args {
		if isNamedOrOption(arg) {
			continue
		}
		for next < len(c.values) && !isOpen(next) && (spare <= 0 || c.values[next] != nil || !c.Args[next].Optional) {
			next++
		}
		if next == len(c.values) {
			if _, isPlace := arg.(Place); isPlace {
				return errNotOperand(arg)
			}
			if arg != nil || hasNilError {
				extra++
			}
			hasNilError = hasNilError || arg == nil
			continue
		}
		if c.values[next] = arg; c.Args[next].Optional {
			spare--
		} else if arg == nil {
			return c.about(next, errNotOperand(nil))
		}
		next++
	}

	if extra > 0 && c.kernel.parsed.AxisFollowsInputs() {
		return errs.Newf(ErrArgs, "too many operands: the call takes %s, and an axis goes in an option, such as Axis(1)", c.names(c.needs))
	}
	if extra > 0 && c.givesAll {
		return errs.Newf(ErrArgs, "too many operands: the kernel's arguments are %s", c.names(func(int) bool { return true }))
	}
	if extra > 0 {
		inputs := c.names(func(i int) bool { return c.Args[i].In })
		return errs.Newf(ErrArgs, "too many operands: the kernel's inputs are %s; to give the outputs too, use Run", inputs)
	}
	for i := next; i < len(c.values); i++ {
		if isOpen(i) {
			return errs.Newf(ErrArgs, "no operand for %s: the call needs %s", c.names(isOpen), c.names(c.needs))
		}
	}
	return nil
}

// spare counts the operands with no name that are left over for a function's optional inputs.
func (c *call) spare(args []any) (n int, err error) {
	if c.kernel.ufunc == "" || c.kernel.parsed.AxisFollowsInputs() {
		return 0, nil
	}
	for _, arg := range args {
		if !isNamedOrOption(arg) {
			n++
		}
	}
	optional := 0
	for i, value := range c.values {
		if value == nil && c.needs(i) {
			n--
		} else if value == nil && c.Args[i].Optional {
			optional++
		}
	}
	// Clip.Run(x, low, high) lacks its output, and must not overwrite high.
	if c.givesAll && 0 < n && n < optional && c.values[c.kernel.outputs[0]] == nil {
		return 0, errs.Newf(ErrArgs, "Run takes all of %s or none before the output, with nil for one left out; or name them",
			c.names(func(i int) bool { return c.Args[i].Optional }))
	}
	return n, nil
}

// describe finds the type and the layout of what was given for argument i.
func (c *call) describe(i int, value any) error {
	arg := &c.Args[i]
	if a, ok := value.(*Array); ok {
		if a = a.self(); a.err != nil {
			return a.err
		}
		c.setArray(i, a)
		return nil
	}
	if arg.Out {
		return errs.Newf(ErrType, "the kernel writes to it, so it must be an *Array, not %T", value)
	}

	v, err := scalar.From(value)
	if err == nil && v.DType == 0 {
		host := asHost(value)
		if host.err != nil {
			return host.err
		}
		if host.dtype == 0 {
			return errNotOperand(value)
		}
		dense, _ := packing(host.layout)
		c.setArray(i, &Array{dtype: host.dtype, layout: dense}) // until uploadHostData
		c.Operands[i].Host = asHostSlice(value).data
		return nil
	}
	// Converting here lets one compiled kernel serve scalars of every type.
	if err == nil && arg.Type != 0 && c.Casting == 0 {
		v, err = v.To(arg.Type, dtype.Safe)
	}
	if err != nil {
		return errs.Mark(err, ErrType)
	}
	c.Operands[i] = codegen.Operand{DType: v.DType, Scalar: true, Weak: v.Weak, Bits: v.Bits}
	return nil
}

func errNotOperand(value any) error {
	if _, ok := value.(Place); ok {
		return errs.Newf(ErrType, "a device, a stream or a scope is not an operand: pass it as On(place)")
	}
	return errs.Newf(ErrType, "an operand is an *Array, a number, a bool or a slice of those, not %T", value)
}

func (c *call) setArray(i int, a *Array) {
	o := &c.Operands[i]
	c.arrays[i] = a
	o.DType, o.Layout = a.dtype, a.layout
	o.Host = nil
	if a.buffer != nil {
		o.Base = a.buffer.base
	}
}

// about says which argument an error is about.
func (c *call) about(i int, err error) error {
	return fmt.Errorf("argument %q: %w", c.name(i), err)
}

// name returns what the caller knows an argument as. At's output is just its target.
func (c *call) name(i int) string {
	if c.Indices > 0 && c.Args[i].Out {
		i = c.target
	}
	return c.Args[i].Name
}

// names lists the arguments that keep picks.
func (c *call) names(keep func(i int) bool) string {
	var names []string
	for i, arg := range c.kernel.args {
		if keep(i) {
			names = append(names, arg.Name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}
