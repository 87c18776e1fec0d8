package check

import (
	"cmp"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// checkOperands holds operands against the types that the signature fixes.
func (k *Kernel) checkOperands(operands []Operand, options Options) error {
	if len(operands) != len(k.Args) {
		return fmt.Errorf("%d operands were given for %d arguments", len(operands), len(k.Args))
	}
	for i, arg := range k.Args {
		given := valueType(operands[i])
		switch {
		case given.DType == 0 && (!arg.In || arg.Optional):
		case given.DType.Size() == 0:
			return fmt.Errorf("%w: argument %q was given no type", ErrType, arg.Name)
		case arg.IsSize && !options.isKnownInteger(i, given):
			return fmt.Errorf("%w: argument %q is a size in the signature, so it must be one integer, "+
				"and not a float or an array", ErrType, arg.Name)
		case arg.Fixed == 0:
		case arg.In && !given.castsTo(arg.Fixed, options.casting(dtype.Safe)):
			if options.Casting != 0 {
				return errCasting(arg.Name, given, arg.Fixed, options.Casting)
			}
			return fmt.Errorf("%w: argument %q is declared %s, which cannot hold every %s: "+
				"convert the operand, or declare a wider type",
				ErrType, arg.Name, arg.Fixed, given)
		case arg.Out && !dtype.CanCast(cmp.Or(options.DType, arg.Fixed), given.DType, options.casting(dtype.SameKind)):
			return fmt.Errorf("%w: output %q is declared %s, which cannot be stored in an array of %s",
				ErrType, arg.Name, arg.Fixed, given)
		}
	}
	return nil
}

// bindTypeVars gives each type variable the promotion of its inputs. As in NumPy,
// an output does not widen the computation: it counts only where no input has a size.
func (k *Kernel) bindTypeVars(operands []Operand) map[string]valueType {
	sharing := map[string][]valueType{}
	sized := map[string]bool{} // by an input
	for i, arg := range k.Args {
		sized[arg.TypeVar] = sized[arg.TypeVar] || arg.In && !operands[i].Weak
	}
	for i, arg := range k.Args {
		if arg.TypeVar != "" && operands[i].DType != 0 && (arg.In || !sized[arg.TypeVar]) {
			sharing[arg.TypeVar] = append(sharing[arg.TypeVar], valueType(operands[i]))
		}
	}
	bound := map[string]valueType{}
	for name, types := range sharing {
		bound[name] = join(types...)
	}
	return bound
}

// declaredType returns the type that the signature gives an argument, if any.
func (c *checker) declaredType(arg Arg) valueType {
	if arg.TypeVar != "" {
		return c.typeVars[arg.TypeVar]
	}
	return valueType{DType: arg.Fixed}
}

// loadInputs binds each input's name to its element.
func (c *checker) loadInputs(operands []Operand) {
	c.program.Args = make([]ir.Arg, len(c.Args))
	for i, arg := range c.Args {
		c.program.Args[i] = ir.Arg{In: arg.In, Out: arg.Out, Array: arg.Array}
		if c.Gufunc && arg.Array {
			c.declareArray(i, operands[i].DType)
			continue
		}
		if !arg.In {
			continue
		}
		given := valueType(operands[i])
		if arg.Optional && !given.known() {
			c.program.Args[i].Var = c.variable(arg.Name, dtype.Bool, single)
			c.env.set(arg.Name, binding{value: constants["None"]})
			continue
		}
		c.program.Args[i].Var = c.variable(arg.Name, given.DType, arg.extent())
		v := value{valueType: given, expr: c.program.Args[i].Var, extent: arg.extent()}
		if first := c.uses.named(arg.Name).first; first != nil {
			v.at = first.Span
		}
		if given.Weak {
			v.weakArg = i + 1
		}
		v = c.knownToHost(i, v)
		if want := cmp.Or(valueType{DType: c.forced.inPlace[arg.Name]}, c.declaredType(arg)); want.known() {
			v = c.load(v, want, arg.Fixed != 0)
		}
		if arg.Out {
			c.storeTypes[arg.Name] = v.DType
			v = c.save(arg.Name, v, c.block)
		}
		c.env.set(arg.Name, binding{value: v})
	}
	for _, arg := range c.Args {
		if t := c.declaredType(arg); !arg.In && t.known() {
			c.storeTypes[arg.Name] = t.DType
		}
	}
}

// load converts an input. A weak one stays unrounded in a half type, unless that is fixed.
func (c *checker) load(v value, to valueType, fixed bool) value {
	loaded := c.convert(v, to)
	if t := to.DType; v.known() && ir.ComputeType(t) != t && !dtype.CanCast(v.DType, t, dtype.Safe) && (fixed || !v.Weak) {
		loaded = c.cast(v, t)
	}
	loaded.wasWeak = v.Weak
	return loaded
}

// storeOutputs ends the body by giving each output's value its operand's type.
func (c *checker) storeOutputs(operands []Operand) {
	// A type variable that only new outputs have is the promotion of their values.
	sharing := map[string][]valueType{}
	for _, i := range c.Outputs {
		c.refuseHazards(&syntax.Name{Span: c.endOfBody(), Text: c.Args[i].Name})
		if arg := c.Args[i]; c.arrays[arg.Name] == nil {
			sharing[arg.TypeVar] = append(sharing[arg.TypeVar], c.result(arg.Name).valueType)
		}
	}
	for _, i := range c.Outputs {
		arg := c.Args[i]
		if c.arrays[arg.Name] != nil {
			continue
		}
		v, to := c.result(arg.Name), operands[i].DType
		if !arg.Array && v.extent != single {
			panic(syntax.Problemf(v.at, "this is an array, and output %q is one number", arg.Name).
				Hintf("reduce it, as in sum(...), or declare the output as %s[%s]", arg.Name, cmp.Or(c.RowDim, "...")))
		}
		switch {
		case to != 0:
		case c.DType != 0:
			to = c.DType
		case c.guesses[arg.TypeVar] != nil:
			to = c.guesses[arg.TypeVar].DType
		case arg.TypeVar != "":
			to = join(sharing[arg.TypeVar]...).DType
		default:
			to = v.DType
		}
		if declared := c.declaredType(arg).DType; ir.ComputeType(declared) != declared && to != declared {
			v = c.cast(v, declared) // the store will not round to it
		}
		if c.DType != 0 {
			v = c.forceResult(arg.Name, v, to)
		}
		v.extent = arg.extent()
		c.program.Args[i].Var = c.variable(arg.Name, to, v.extent)
		c.save(arg.Name, c.store(arg.Name, v, to, false), c.block)
	}
	for _, i := range c.Outputs {
		if c.arrays[c.Args[i].Name] != nil {
			c.finishArray(c.Args[i], operands[i].DType != 0)
		}
	}
}

// result returns an output's value at the end of the body.
func (c *checker) result(name string) value {
	b, assigned := c.env.get(name)
	switch {
	case !c.uses.named(name).written:
		panic(c.neverAssigned(name))
	case !assigned || b.partial:
		panic(syntax.Problemf(c.uses.named(name).first.Span, "output %q is not assigned on every path", name).
			Hintf("give it a value first, or name it on both sides of the arrow to keep the old one"))
	}
	return b.value
}

func (c *checker) neverAssigned(name string) syntax.Problem {
	return syntax.Problemf(c.endOfBody(), "output %q is never assigned", name).Hintf("write %s = ...", name)
}

// endOfBody is the place of its last statement.
func (k *Kernel) endOfBody() syntax.Span {
	if n := len(k.body.Stmts); n > 0 {
		return k.body.Stmts[n-1].Pos()
	}
	return syntax.Span{}
}
