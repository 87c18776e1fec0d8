package check

import (
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// inferArgs finds the arguments of a kernel that has no signature.
func (k *Kernel) inferArgs() (err error) {
	defer k.body.Catch(&err)
	types := typesNamed(k.body.Stmts)
	for _, use := range k.uses.order {
		if _, isConstant := constants[use.first.Text]; use.readFirst && !isConstant && !types[use.first] {
			k.addArg(use.first, Arg{In: true, Out: use.written})
		}
	}
	for _, use := range k.uses.results() {
		k.addArg(use.first, Arg{Out: true})
	}
	if k.Outputs == nil {
		panic(syntax.Problemf(syntax.Span{}, "the kernel has no output").
			Hintf("assign to a name that is not read afterwards, as in out = a*b, or name the output in a signature"))
	}
	return nil
}

// typesNamed finds the names of types that stand where a type can: as the operand of a function that is written in
// the language, or beside x.dtype in a comparison. Anywhere else, such a name may be an argument's.
func typesNamed(stmts []syntax.Stmt) map[*syntax.Name]bool {
	found := map[*syntax.Name]bool{}
	note := func(e syntax.Expr) {
		if name, isName := e.(*syntax.Name); isName {
			_, err := dtype.Parse(name.Text)
			found[name] = err == nil
		}
	}
	syntax.Visitor{Expr: func(expr syntax.Expr) {
		switch e := expr.(type) {
		case *syntax.Inlined:
			for _, operand := range e.Operands {
				note(operand.Values[0])
			}
		case *syntax.Chain:
			if call, isCall := e.Operands[0].(*syntax.Call); isCall && describes(call) {
				note(e.Operands[1])
			}
		}
	}}.Walk(stmts)
	return found
}

// declareArgs takes the arguments from a signature.
func (k *Kernel) declareArgs(sig syntax.Signature) (err error) {
	defer sig.Catch(&err)
	for _, decl := range sig.Left {
		arg := declared(decl)
		arg.In = true
		if use := k.uses.named(decl.Name.Text); !sig.Arrow && use.written {
			arg.In, arg.Out = use.readFirst, true
		}
		k.addArg(decl.Name, arg)
	}
	for _, decl := range sig.Right {
		k.declareOutput(decl)
	}
	if k.Outputs == nil {
		panic(syntax.Problemf(sig.Left[len(sig.Left)-1].Name.Span, "the body assigns none of the arguments").
			Hintf(`name the output too, as in "a, b -> out"`))
	}
	k.markSizes()
	return nil
}

func (k *Kernel) declareOutput(decl syntax.Decl) {
	arg, i := declared(decl), k.argIndex(decl.Name.Text)
	if i < 0 || k.Args[i].Out {
		arg.Out = true
		k.addArg(decl.Name, arg)
		return
	}
	both := &k.Args[i]
	if !slices.Equal(arg.Dims, both.Dims) {
		panic(syntax.Problemf(decl.Name.Span, "%q has other core dimensions as an input", both.Name).
			Hintf("an argument on both sides is updated in place, " +
				"so write it the same way twice, or give the output another name"))
	}
	if both.Fixed == 0 && both.TypeVar == "" {
		both.Fixed, both.TypeVar = arg.Fixed, arg.TypeVar
	}
	if decl.Type != nil && (arg.Fixed != both.Fixed || arg.TypeVar != both.TypeVar) {
		panic(syntax.Problemf(decl.Type.Span, "%q has another type as an input", both.Name).
			Hintf("an argument on both sides is updated in place, so it has one type"))
	}
	both.Out = true
	k.Outputs = append(k.Outputs, i)
}

func (k *Kernel) addArg(name *syntax.Name, arg Arg) {
	if k.argIndex(name.Text) >= 0 {
		problem := syntax.Problemf(name.Span, "argument %q is declared twice", name.Text)
		if _, err := dtype.Parse(name.Text); err == nil {
			problem = problem.Hintf("each argument needs a name after its type")
		}
		panic(problem)
	}
	if len(k.Args) == syntax.MaxArgs {
		panic(syntax.Problemf(name.Span, "argument %q is past the limit of %d arguments", name.Text, syntax.MaxArgs))
	}
	if arg.Out {
		k.Outputs = append(k.Outputs, len(k.Args))
	}
	arg.Name = name.Text
	k.Args = append(k.Args, arg)
}

var cudaTypes = map[string]dtype.Type{
	"half": dtype.Float16, "float": dtype.Float32, "double": dtype.Float64, "int": dtype.Int32,
}

// declared returns an Arg that has just the declaration's type and dimension.
func declared(decl syntax.Decl) Arg {
	arg := Arg{Array: decl.Dims != nil, sizes: decl.Dims}
	for _, dim := range decl.Dims {
		arg.Dims = append(arg.Dims, dim.Text)
	}
	if decl.Type == nil {
		return arg
	}
	name := decl.Type.Text
	if len(name) == 1 && 'A' <= name[0] && name[0] <= 'Z' {
		arg.TypeVar = name
		return arg
	}
	arg.Fixed = cudaTypes[strings.ToLower(name)]
	if arg.Fixed == 0 {
		var err error
		if arg.Fixed, err = dtype.Parse(name); err != nil {
			panic(typeNameProblem(decl.Type, err))
		}
	}
	return arg
}

// typeNameProblem turns the advice in an error of dtype.Parse into a hint.
func typeNameProblem(name *syntax.Name, err error) syntax.Problem {
	message, advice, _ := strings.Cut(err.Error(), ": ")
	return syntax.Problemf(name.Span, "%s", message).Hintf("%s", advice)
}

func (k *Kernel) hasTypeVar(name string) bool {
	return slices.ContainsFunc(k.Args, func(arg Arg) bool { return arg.TypeVar == name })
}

func (k *Kernel) argNames() []string {
	names := make([]string, len(k.Args))
	for i, arg := range k.Args {
		names[i] = arg.Name
	}
	return names
}
