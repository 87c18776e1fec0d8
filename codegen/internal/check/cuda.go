package check

import (
	"cmp"
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/cudac"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the kernels whose body is CUDA C. To the checker, such a body is one statement
// that reads each input and assigns each output, so loads, stores, masks and folds are those of
// any other. Errors about its operands point into the signature.

// cudaText is a body in CUDA C, and its preamble.
type cudaText struct {
	body     syntax.CUDA
	compiled ir.CUDA // with no Params
	weight   int
	// verdicts has one for each output. All the signatures have the same.
	verdicts map[string]cudac.Verdict
}

var (
	cName      = regexp.MustCompile(`[A-Za-z_]\w*`)
	cOperation = regexp.MustCompile(`[-+*/%&|^<>?]+|\w\(`)
)

// NewCUDA makes an elementwise kernel of a body in CUDA C.
func NewCUDA(signature, body, preamble string) (*Kernel, error) {
	statements, bodyErr := syntax.ReadCUDA("body", body)
	definitions, err := syntax.ReadCUDA("preamble", preamble)
	if err := cmp.Or(bodyErr, err); err != nil {
		return nil, err
	}
	if strings.TrimSpace(statements.Code) == "" {
		return nil, statements.Locate(syntax.Problemf(syntax.Span{}, "the body is empty").
			Hintf("write a statement, such as out = a*b;"))
	}
	parsed := cudac.Read(statements, definitions)
	if at, inPreamble := parsed.Threads(); at.End > 0 {
		if inPreamble {
			statements = definitions
		}
		word := statements.Text[at.Start:at.End]
		problem := syntax.Problemf(at, "a body cannot use %s, since which thread gets an element is unspecified", word).
			Hintf("the body runs once for each element; for its place, pass an Arange as an operand")
		return nil, statements.Locate(problem.Because(errors.ErrUnsupported))
	}
	text := &cudaText{body: statements, verdicts: map[string]cudac.Verdict{}}
	text.compiled = ir.CUDA{
		Body:     cudac.WithTestsHidden(statements),
		Preamble: cudac.WithTestsHidden(definitions),
		Code:     statements.Code + "\n" + definitions.Code,
	}
	text.weight = len(cOperation.FindAllStringIndex(text.compiled.Code, -1))
	return overloaded(signature, func(sig syntax.Signature) (*Kernel, error) { return text.kernel(sig, parsed) })
}

const zeroOrKeep = "to start from zero, write %s = 0; first. " +
	"To start from the array's values, name %[1]s on both sides of the arrow"

func (text *cudaText) kernel(sig syntax.Signature, parsed *cudac.Text) (_ *Kernel, err error) {
	defer sig.Catch(&err)
	const example = `write it as in "T a, T b -> T out"`
	if !sig.Arrow {
		panic(syntax.Problemf(sig.Span, "a body in CUDA C needs a signature with an arrow").Hintf(example))
	}
	k := &Kernel{cuda: text, body: syntax.Body{Source: sig.Source}, uses: findUses(syntax.Body{})}
	for _, decl := range slices.Concat(sig.Left, sig.Right) {
		checkCUDADecl(decl)
		k.uses.of(decl.Name).written = true
	}
	if err := k.declareArgs(sig); err != nil {
		return nil, err
	}
	for _, decl := range sig.Right {
		arg := k.Args[k.argIndex(decl.Name.Text)]
		if arg.Fixed == 0 && arg.TypeVar == "" {
			panic(syntax.Problemf(decl.Name.Span, "with a body in CUDA C, output %q needs a type", arg.Name).Hintf(example))
		}
		verdict, at := parsed.Output(arg.Name)
		text.verdicts[arg.Name] = verdict
		switch {
		case verdict == cudac.Never:
			panic(syntax.Problemf(decl.Name.Span, "output %q is never assigned", arg.Name).
				Hintf("write %s = ...; in the body", arg.Name))
		case verdict == cudac.ReadFirst && !arg.In:
			return nil, text.body.Locate(syntax.Problemf(at, "output %q is read before it is assigned", arg.Name).
				Hintf(zeroOrKeep, arg.Name))
		}
	}
	return k, nil
}

func checkCUDADecl(decl syntax.Decl) {
	name := decl.Name.Text
	if decl.Dims != nil {
		panic(syntax.Problemf(decl.Dims[0].Span, "a body in CUDA C cannot have a core dimension").
			Because(errors.ErrUnsupported).
			Hintf("write this kernel in the kernel language, or fold with an operator in CUDA C by Reduce or Accumulate"))
	}
	if cName.FindString(name) != name || cudac.IsKeyword(name) {
		panic(syntax.Problemf(decl.Name.Span, "%q cannot name a variable in CUDA C", name).
			Hintf("choose a name of ASCII letters, digits and underscores that is not a keyword of C++"))
	}
}

// invokeCUDA stands for the body's statements.
func (c *checker) invokeCUDA(operands []Operand) {
	call := &ir.Invoke{CUDA: new(c.cuda.compiled)}
	for i, arg := range c.Args {
		b, _ := c.env.get(arg.Name)
		v := b.value
		if !arg.In {
			v = c.newCUDAOutput(arg, operands[i].DType != 0)
		}
		v.Weak = false
		if arg.Out {
			c.checkCUDAStore(arg.Name, v, operands[i].DType)
			v = c.save(arg.Name, v, c.block)
			c.env.set(arg.Name, binding{value: v})
		} else if _, isVar := v.expr.(*ir.Var); !isVar {
			v = c.materialize(v)
		}
		call.Args = append(call.Args, v.expr.(*ir.Var))
		param := ir.Param{Name: arg.Name, DType: v.DType, TypeVar: arg.TypeVar, Out: arg.Out}
		call.CUDA.Params = append(call.CUDA.Params, param)
	}
	c.block.Add(call)
	c.program.CUDA, c.program.Weight = call.CUDA, c.program.Weight+c.cuda.weight
}

// newCUDAOutput returns the zero that an output starts as. In CuPy and PyCUDA a given one starts
// as its array's element, so a body that could tell the two apart takes no given output.
func (c *checker) newCUDAOutput(arg Arg, isGiven bool) value {
	at, t := c.uses.named(arg.Name).first.Span, c.declaredType(arg)
	if isGiven && c.cuda.verdicts[arg.Name] != cudac.Assigned {
		panic(syntax.Problemf(at,
			"output %q is not assigned on every path, so the array that is passed for it would lose its values", arg.Name).
			Hintf(zeroOrKeep, arg.Name).Because(ErrArgs))
	}
	if !t.known() {
		panic(syntax.Problemf(at, "no operand gives %s a type", arg.TypeVar).Because(ErrType).
			Hintf("pass an array for %q, or set the result type", arg.Name))
	}
	return c.convert(intConst(new(big.Int), at), valueType{DType: t.DType})
}

// checkCUDAStore comes before the checks of storeOutputs, whose hints are for the kernel language.
func (c *checker) checkCUDAStore(name string, v value, given dtype.Type) {
	for _, to := range []dtype.Type{c.DType, given} {
		if to == 0 {
			continue
		}
		if rule := c.casting(dtype.SameKind); !v.castsTo(to, rule) {
			panic(refusedBy(rule, syntax.Problemf(v.at, "cannot store the %s of %q as %s", v.DType, name, to)))
		}
		v.DType = to
	}
}
