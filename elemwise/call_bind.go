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

// binding is what a caller passed, sorted into options and an operand for each argument. It needs no device.
type binding struct {
	kernel *Kernel
	codegen.Call
	given    options // which sets the Options of Call
	givesAll bool    // the operands with no name include the outputs
	target   int     // the argument that At updates

	// One for each of Args.
	values []any
	arrays []*Array // nil for a scalar, and for an output until it is allocated
}

func (b *binding) setKernel(k *Kernel) {
	b.kernel = k
	b.Args = slices.Clip(k.args)
	b.Operands = make([]codegen.Operand, len(k.args))
	b.values = make([]any, len(k.args))
	b.arrays = make([]*Array, len(k.args))
	b.given.Options = &b.Options
}

// bind sorts what the caller passed into options and an operand for each argument.
func (b *binding) bind(args []any) error {
	if b.kernel.parsed == nil {
		return b.kernel.Err()
	}
	clear(b.Operands)
	args = spreadResults(args)
	for _, arg := range args {
		switch arg := arg.(type) {
		case *Array: // the commonest, which is spared the tests below
		case error:
			return arg
		case NamedArg:
			if err := b.bindNamed(arg); err != nil {
				return err
			}
		case Option:
			arg.apply(&b.given)
		case kernelfile.Call:
			b.bindEntry(arg)
		}
	}
	if b.Order > layout.OrderF {
		return errs.Newf(ErrArgs, "the order must be OrderK, OrderC or OrderF")
	}
	if err := b.bindInOrder(args); err != nil {
		return err
	}
	if err := b.bindOptions(); err != nil {
		return err
	}
	for i, value := range b.values {
		if value == nil && i < len(b.kernel.args) {
			b.Operands[i].Scalar = b.Args[i].Optional // which takes up a parameter, but no memory
			continue
		}
		if err := b.describe(i, value); err != nil {
			return b.about(i, err)
		}
	}
	if i := len(b.kernel.args); b.Masked && b.Operands[i].DType != dtype.Bool {
		return errs.Newf(ErrType, "the mask of Where must be of bools, not %s: compare it with something",
			b.Operands[i].DType)
	}
	if b.Outer {
		return b.spreadOuter()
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

func (b *binding) bindNamed(named NamedArg) error {
	i := slices.IndexFunc(b.kernel.args, func(arg codegen.Arg) bool { return arg.Name == named.Name })
	switch {
	case i < 0:
		return errs.Newf(ErrArgs, "the kernel has no argument %q (its arguments are %s)", named.Name, b.allNames())
	case b.values[i] != nil:
		return errs.Newf(ErrArgs, "argument %q is given twice", named.Name)
	case named.Value == nil && !b.Args[i].Optional:
		return b.about(i, errNotOperand(nil))
	}
	b.values[i] = named.Value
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
func (b *binding) needs(i int) bool { return (b.givesAll || b.Args[i].In) && !b.Args[i].Optional }

func (b *binding) bindInOrder(args []any) error {
	isOpen := func(i int) bool { return b.values[i] == nil && b.needs(i) }
	spare, err := b.spare(args)
	if err != nil {
		return err
	}
	next, extra := 0, 0
	hasNilError := false // from the call that made the operands, as in f(k.Call(x))
	for _, arg := range args {
		if isNamedOrOption(arg) {
			continue
		}
		for next < len(b.values) && !isOpen(next) && (spare <= 0 || b.values[next] != nil || !b.Args[next].Optional) {
			next++
		}
		if next == len(b.values) {
			if _, isPlace := arg.(Place); isPlace {
				return errNotOperand(arg)
			}
			if arg != nil || hasNilError {
				extra++
			}
			hasNilError = hasNilError || arg == nil
			continue
		}
		b.values[next] = arg
		if b.Args[next].Optional {
			spare--
		} else if arg == nil {
			return b.about(next, errNotOperand(nil))
		}
		next++
	}

	if extra > 0 {
		return b.errTooMany()
	}
	for i := next; i < len(b.values); i++ {
		if isOpen(i) {
			return errs.Newf(ErrArgs, "no operand for %s: the call needs %s", b.names(isOpen), b.names(b.needs))
		}
	}
	return nil
}

func (b *binding) errTooMany() error {
	switch {
	case b.kernel.parsed.AxisFollowsInputs():
		return errs.Newf(ErrArgs, "too many operands: the call takes %s, and an axis goes in an option, such as Axis(1)",
			b.names(b.needs))
	case b.givesAll:
		return errs.Newf(ErrArgs, "too many operands: the kernel's arguments are %s", b.allNames())
	}
	inputs := b.names(func(i int) bool { return b.Args[i].In })
	return errs.Newf(ErrArgs, "too many operands: the kernel's inputs are %s; to give the outputs too, use Run", inputs)
}

// spare counts the operands with no name that are left over for a function's optional inputs.
func (b *binding) spare(args []any) (n int, err error) {
	if b.kernel.ufunc == "" || b.kernel.parsed.AxisFollowsInputs() {
		return 0, nil
	}
	for _, arg := range args {
		if !isNamedOrOption(arg) {
			n++
		}
	}
	optional := 0
	for i, value := range b.values {
		if value == nil && b.needs(i) {
			n--
		} else if value == nil && b.Args[i].Optional {
			optional++
		}
	}
	// Clip.Run(x, low, high) lacks its output, and must not overwrite high.
	if b.givesAll && 0 < n && n < optional && b.values[b.kernel.outputs[0]] == nil {
		return 0, errs.Newf(ErrArgs, "Run takes all of %s or none before the output, "+
			"with nil for one left out; or name them",
			b.names(func(i int) bool { return b.Args[i].Optional }))
	}
	return n, nil
}

// describe finds the type and the layout of what was given for argument i.
func (b *binding) describe(i int, value any) error {
	arg := &b.Args[i]
	if a, ok := value.(*Array); ok {
		a = a.self()
		if a.err != nil {
			return a.err
		}
		b.setArray(i, a)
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
		b.setArray(i, &Array{dtype: host.dtype, layout: dense}) // until uploadHostData
		b.Operands[i].Host = asHostSlice(value).data
		return nil
	}
	// Converting here lets one compiled kernel serve scalars of every type.
	if err == nil && arg.Type != 0 && b.Casting == 0 {
		v, err = v.To(arg.Type, dtype.Safe)
	}
	if err != nil {
		return errs.Mark(err, ErrType)
	}
	b.Operands[i] = codegen.Operand{DType: v.DType, Scalar: true, Weak: v.Weak, Bits: v.Bits}
	return nil
}

func errNotOperand(value any) error {
	if _, ok := value.(Place); ok {
		return errs.Newf(ErrType, "a device, a stream or a scope is not an operand: pass it as On(place)")
	}
	return errs.Newf(ErrType, "an operand is an *Array, a number, a bool or a slice of those, not %T", value)
}

func (b *binding) setArray(i int, a *Array) {
	o := &b.Operands[i]
	b.arrays[i] = a
	o.DType, o.Layout = a.dtype, a.layout
	if a.buffer != nil {
		o.Base = a.buffer.base
	}
}

// about says which argument an error is about.
func (b *binding) about(i int, err error) error {
	return fmt.Errorf("argument %q: %w", b.name(i), err)
}

// name returns what the caller knows an argument as. At's output is just its target.
func (b *binding) name(i int) string {
	if b.Indices > 0 && b.Args[i].Out {
		i = b.target
	}
	return b.Args[i].Name
}

func (b *binding) allNames() string { return b.names(func(int) bool { return true }) }

// names lists the arguments for which keep is true.
func (b *binding) names(keep func(i int) bool) string {
	var names []string
	for i, arg := range b.kernel.args {
		if keep(i) {
			names = append(names, arg.Name)
		}
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}
