package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// bindEntry takes the operands and options of a kernel file's entry.
func (b *binding) bindEntry(entry kernelfile.Call) {
	entry.Generic = b.Generic // which no entry has
	b.Options = entry.Options
	for i, arg := range b.Args {
		b.values[i] = entry.Operands[arg.Name]
	}
	b.given.mask = entry.Operands[codegen.MaskName]
	for axis := range entry.Indices {
		b.given.indices = append(b.given.indices, entry.Operands[codegen.IndexName(axis)])
	}
}

// bindOptions adds an argument for each operand that an option brought.
func (b *binding) bindOptions() error {
	if err := b.bindInitial(); err != nil {
		return err
	}
	if b.Masked {
		b.addInput(codegen.MaskName, b.given.mask)
	}
	if b.Indices == 0 {
		return nil
	}
	for axis, index := range b.given.indices {
		b.addInput(codegen.IndexName(axis), index)
	}
	return b.bindTarget()
}

func (b *binding) addInput(name string, value any) {
	b.Args = append(b.Args, codegen.Arg{Name: name, In: true})
	b.Operands = append(b.Operands, codegen.Operand{})
	b.values = append(b.values, value)
	b.arrays = append(b.arrays, nil)
}

// bindInitial gives the values of Initial to the optional arguments that are for them.
func (b *binding) bindInitial() error {
	values, wanted := b.given.initial, b.kernel.initials
	if values == nil {
		return nil
	}
	for _, i := range wanted {
		if b.values[i] != nil {
			return errs.Newf(ErrArgs, "argument %q is given twice", b.Args[i].Name)
		}
	}
	switch {
	case len(wanted) == 0:
		return errs.Newf(ErrArgs, "only Reduce, Sum, Prod, Min and Max take an initial value")
	case len(wanted) != len(values):
		return errs.Newf(ErrArgs, "Initial needs a value for each of the kernel's outputs, which is %d, not %d",
			len(wanted), len(values))
	}
	for place, i := range wanted {
		b.values[i] = values[place]
	}
	return nil
}

// dropOptions removes the options, and the arguments that they added.
func (b *binding) dropOptions() {
	b.dropHostData()
	if n := len(b.kernel.args); len(b.Args) > n {
		b.Args, b.Operands = b.Args[:n], b.Operands[:n]
		b.values, b.arrays = b.values[:n], b.arrays[:n]
	}
	b.Options = codegen.Options{}
	b.given = options{Options: &b.Options}
}

// dropHostData lets go of the caller's slices, which a pooled call or its planner would otherwise keep alive.
func (b *binding) dropHostData() {
	for i := range b.Operands {
		b.Operands[i].Host = nil
	}
}

// takePlace returns a call's arguments without an On at their end, so that it can still take the fast path.
func (b *binding) takePlace(args []any) []any {
	if last := len(args) - 1; last >= 0 {
		if on, ok := args[last].(*execContext); ok {
			b.given.on = on
			return args[:last]
		}
	}
	return args
}
