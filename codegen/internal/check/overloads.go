package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the kernels that list several signatures. Each signature is checked as a kernel
// of its own, and a call picks one of those by its operands' types.

// overloaded makes a kernel for each signature in a text. If there are several, it returns
// one that stands for them all, whose arguments have only the types that they agree on.
func overloaded(signature string, build func(syntax.Signature) (*Kernel, error)) (*Kernel, error) {
	sigs, err := syntax.ParseSignatures(signature)
	if err != nil {
		return nil, err
	}
	if len(sigs) == 1 {
		return build(sigs[0])
	}
	overloads := make([]*Kernel, len(sigs))
	for i, sig := range sigs {
		if overloads[i], err = build(sig); err != nil {
			if e, ok := errors.AsType[*syntax.Error](err); ok && e.Part == "body" && errors.Is(e.Cause, ErrType) {
				e.Message += fmt.Sprintf(", with the signature %q", sig.Text[sig.Start:sig.End])
			}
			return nil, err
		}
	}
	all := *overloads[0]
	all.Args, all.overloads = slices.Clone(all.Args), overloads
	for _, k := range overloads {
		for i, arg := range k.Args {
			if shared := &all.Args[i]; arg.Fixed != shared.Fixed || arg.TypeVar != shared.TypeVar {
				shared.Fixed, shared.TypeVar = 0, ""
			}
		}
	}
	return &all, nil
}

// Signatures returns the types that each signature fixes, with zero where it fixes none.
func (k *Kernel) Signatures() [][]dtype.Type {
	overloads := k.overloads
	if m := k.method; m != nil {
		for _, op := range m.op.overloads {
			folded, _ := op.Fold(m.kind, false) // it differs only in its types from one that did fold
			overloads = append(overloads, folded)
		}
	}
	if overloads == nil {
		overloads = []*Kernel{k}
	}
	types := make([][]dtype.Type, len(overloads))
	for i, overload := range overloads {
		for _, arg := range overload.Args {
			types[i] = append(types[i], arg.Fixed)
		}
	}
	return types
}

// checkOverloads lowers the first signature that takes the operands.
func (k *Kernel) checkOverloads(operands []Operand, options Options) (*Program, error) {
	if err := k.checkOperands(operands, Options{Casting: dtype.Unsafe, Scalars: options.Scalars}); err != nil {
		return nil, err // which is not about any one signature
	}
	candidates := k.overloads
	if options.DType != 0 {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(o *Kernel) bool { return !o.gives(options.DType) })
	}
	// As in NumPy, a looser rule does not make a call pass over a signature that is safe for it.
	loosest := options.casting(dtype.Safe)
	if options.DType != 0 {
		loosest = options.casting(dtype.SameKind)
	}
	for rule := min(loosest, dtype.Safe); rule <= loosest; rule++ {
		for _, types := range [][]Operand{k.settleWeak(operands), operands} {
			i := slices.IndexFunc(candidates, func(o *Kernel) bool { return o.takes(types, rule, options) })
			if i < 0 {
				continue
			}
			if rule > dtype.Safe {
				options.Casting = loosest
			}
			return candidates[i].Check(operands, options)
		}
	}
	return nil, k.errNoSignature(operands, options)
}

// gives reports whether the signature lets every output have type t.
func (k *Kernel) gives(t dtype.Type) bool {
	return !slices.ContainsFunc(k.Outputs, func(i int) bool { return cmp.Or(k.Args[i].Fixed, t) != t })
}

// giving returns k with only the signatures that give type t, if it has any such.
func (k *Kernel) giving(t dtype.Type) *Kernel {
	narrowed := *k
	narrowed.overloads = slices.DeleteFunc(slices.Clone(k.overloads), func(o *Kernel) bool { return !o.gives(t) })
	if t == 0 || len(narrowed.overloads) == 0 {
		return k
	}
	return &narrowed
}

// takes reports whether the inputs cast to the signature's types by a rule, and can hold the
// results where they are updated in place. As in NumPy, other outputs have no say.
func (k *Kernel) takes(operands []Operand, rule dtype.Casting, options Options) bool {
	for i, arg := range k.Args {
		given := valueType(operands[i])
		if !arg.In || arg.Fixed == 0 {
			continue
		}
		holdsResult := !arg.Out || dtype.CanCast(arg.Fixed, given.DType, options.casting(dtype.SameKind))
		if !given.castsTo(arg.Fixed, rule) || !holdsResult {
			return false
		}
	}
	return true
}

// settleWeak gives the weak inputs their 64 bits, unless another input is a float, or of their kind
// or a later one. That is how NumPy comes to take float64 for the root of 2.0, or for an int8 and 2.5.
func (k *Kernel) settleWeak(operands []Operand) []Operand {
	settled := slices.Clone(operands)
	for i, operand := range operands {
		yields := false
		for j, other := range operands {
			if k.Args[j].In && !other.Weak {
				yields = yields || other.DType.Kind() == dtype.Float || valueType(operand).castsTo(other.DType, dtype.Safe)
			}
		}
		settled[i].Weak = operand.Weak && yields
	}
	return settled
}

func (k *Kernel) errNoSignature(operands []Operand, options Options) error {
	var given, listed []string
	for i, arg := range k.Args {
		if arg.In {
			given = append(given, valueType(operands[i]).String()+" "+arg.Name)
		}
	}
	wanted := strings.Join(given, ", ")
	if options.DType != 0 {
		wanted += " and gives " + options.DType.String()
	}
	if options.Casting != 0 {
		wanted += fmt.Sprintf(" under the casting rule %q", options.Casting)
	}
	for _, overload := range k.overloads {
		listed = append(listed, overload.typeSignature())
	}
	return fmt.Errorf("%w: no signature takes %s: convert an operand to fit one of\n    %s",
		ErrType, wanted, strings.Join(listed, "\n    "))
}

// typeSignature spells the arguments' types and names.
func (k *Kernel) typeSignature() string {
	spell := func(arg Arg) string {
		if arg.Fixed != 0 {
			return arg.Fixed.String() + " " + arg.Name
		}
		return strings.TrimSpace(arg.TypeVar + " " + arg.Name)
	}
	var inputs, outputs []string
	for _, i := range k.required() {
		inputs = append(inputs, spell(k.Args[i]))
	}
	for _, i := range k.Outputs {
		outputs = append(outputs, spell(k.Args[i]))
	}
	return strings.Join(inputs, ", ") + " -> " + strings.Join(outputs, ", ")
}
