package check

import (
	"cmp"
	"fmt"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// Options are all that a Program depends on besides its text and its operands' types.
type Options struct {
	DType    dtype.Type    // of the results, if set
	Casting  dtype.Casting // if set, the rule for every conversion that the text does not ask for
	Masked   bool          // see ir.Program
	FastMath bool
	Storage  Storage
	Scalars  uint64 // a bit for each operand that is one number on the host. A weak one needs none.

	after *Program // another lowering of the same kernel, whose faults come first
	// storesAll gives small arrays memory of their own too, and those whose shapes only have a bound. That can
	// keep a loop from being shared among threads, so it is for a body that would otherwise be refused.
	storesAll       bool
	checksPathSizes bool // see path_sizes.go
}

// After returns the options for a program whose faults are numbered after another's, so that one status serves both.
func (o Options) After(other *Program) Options {
	o.after = other
	return o
}

// casting returns the rule for a conversion that has the given one by default.
func (o Options) casting(usual dtype.Casting) dtype.Casting { return cmp.Or(o.Casting, usual) }

func errCasting(name string, from valueType, to dtype.Type, rule dtype.Casting) error {
	return fmt.Errorf("%w: argument %q would be converted from %s to %s, which the casting rule %q does not allow",
		ErrType, name, from, to, rule)
}

// forced has the inputs that are converted for the sake of the results' type.
type forced struct {
	uses    map[*syntax.Name]dtype.Type // only these, since another use may need the input's own type
	inPlace map[string]dtype.Type       // on load, since the body assigns them too
}

// forceTypes finds what is forced, and binds the type variables of such inputs to the
// results' type. For one function, that is how NumPy's dtype= picks a loop.
func (k *Kernel) forceTypes(operands []Operand, options Options, typeVars map[string]valueType) (_ forced, err error) {
	defer k.body.Catch(&err) // reach also sees the statements of a function that are never checked
	f, reached := forced{map[*syntax.Name]dtype.Type{}, map[string]dtype.Type{}}, k.reach(options.DType)
	types := make([]dtype.Type, len(k.Args))
	for i, arg := range k.Args {
		how, isReached := reached.routes[arg.Name]
		if !isReached || arg.Fixed != 0 || arg.In && operands[i].DType == 0 {
			continue
		}
		t := options.DType
		isComplex := cmp.Or(typeVars[arg.TypeVar].DType, operands[i].DType).Kind() == dtype.Complex
		if how == throughPart && t.Kind() == dtype.Float && isComplex {
			t = dtype.Promote(t, dtype.Complex64)
		}
		types[i] = t
		switch {
		case arg.TypeVar != "":
			typeVars[arg.TypeVar] = valueType{DType: t}
		case arg.Out:
			f.inPlace[arg.Name] = t
		default:
			for _, use := range reached.uses[arg.Name] {
				f.uses[use] = t
			}
		}
	}
	rule := options.casting(dtype.SameKind)
	for i, arg := range k.Args {
		given, to := valueType(operands[i]), cmp.Or(typeVars[arg.TypeVar].DType, types[i])
		if arg.In && to != 0 && !given.castsTo(to, rule) {
			return f, errCasting(arg.Name, given, to, rule)
		}
	}
	return f, nil
}

// forceResult gives an output's value the type that the call asks for, on its way to being stored.
func (c *checker) forceResult(name string, v value, stored dtype.Type) value {
	if c.ready != nil && v.DType != c.DType {
		panic(syntax.Problemf(v.at, "this function cannot give %s", c.DType).
			Hintf("to convert its result, pass an output of that type, and set the casting rule \"unsafe\"").Because(ErrType))
	}
	v = c.store(name, v, c.DType, false)
	if stored != c.DType && ir.ComputeType(c.DType) != c.DType {
		return c.cast(v, c.DType) // the store will not round to it
	}
	return v
}

// addMask adds the argument that ir.Program.Masked describes.
func (p *Program) addMask(operands []Operand) {
	for i, operand := range operands {
		p.Args[i].Kept = p.Args[i].Out && operand.DType != 0
	}
	p.Masked, p.Args = true, append(p.Args, ir.Arg{Var: &ir.Var{Typed: typed(dtype.Bool), Name: "mask"}, In: true})
}
