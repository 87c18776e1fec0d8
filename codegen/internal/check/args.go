package check

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// inferArgs finds the arguments of a kernel that has no signature.
func (k *Kernel) inferArgs() (err error) {
	defer k.body.Catch(&err)
	for _, use := range k.uses.order {
		if _, isConstant := constants[use.first.Text]; use.readFirst && !isConstant {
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
	if k.Dim != "" && !slices.ContainsFunc(k.Args, func(arg Arg) bool { return arg.In && arg.Array }) {
		panic(unsupportedDims(firstDim(sig), "no input has the core dimension %s", k.Dim))
	}
	return nil
}

// findDim finds the core dimension, and refuses any other.
func (k *Kernel) findDim(sig syntax.Signature) (err error) {
	defer sig.Catch(&err)
	first := firstDim(sig)
	if first == nil {
		return nil
	}
	k.Dim = first.Text
	for _, decl := range slices.Concat(sig.Left, sig.Right) {
		for i, dim := range decl.Dims {
			switch {
			case unicode.IsDigit(rune(dim.Text[0])) || dim.Text[0] == '.':
				panic(unsupportedDims(dim, "a core dimension of a fixed size is not supported"))
			case i > 0 || dim.Text != k.Dim:
				panic(unsupportedDims(dim, "a second core dimension is not supported"))
			}
		}
		if decl.Name.Text == k.Dim {
			panic(syntax.Problemf(decl.Name.Span, "%q names both an argument and the core dimension", k.Dim))
		}
	}
	return nil
}

func firstDim(sig syntax.Signature) *syntax.Name {
	for _, decl := range slices.Concat(sig.Left, sig.Right) {
		if decl.Dims != nil {
			return decl.Dims[0]
		}
	}
	return nil
}

func unsupportedDims(at *syntax.Name, format string, args ...any) syntax.Problem {
	return syntax.Problemf(at.Span, format, args...).Because(errors.ErrUnsupported).
		Hintf(`a kernel has one named core dimension, as in "u[n], v[n] -> out", for which a call can name several axes`)
}

func (k *Kernel) declareOutput(decl syntax.Decl) {
	arg, i := declared(decl), k.argIndex(decl.Name.Text)
	if i < 0 || k.Args[i].Out {
		arg.Out = true
		k.addArg(decl.Name, arg)
		return
	}
	both := &k.Args[i]
	if arg.Array != both.Array {
		panic(syntax.Problemf(decl.Name.Span, "%q has the core dimension on only one side of the arrow", both.Name).
			Hintf("an argument on both sides is updated in place, so write %s[%s] twice, or give the output another name", both.Name, k.Dim))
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

var cudaTypes = map[string]dtype.Type{"half": dtype.Float16, "float": dtype.Float32, "double": dtype.Float64, "int": dtype.Int32}

// declared returns an Arg that has just the declaration's type and dimension.
func declared(decl syntax.Decl) Arg {
	arg := Arg{Array: decl.Dims != nil}
	if decl.Type == nil {
		return arg
	}
	name := decl.Type.Text
	if len(name) == 1 && 'A' <= name[0] && name[0] <= 'Z' {
		arg.TypeVar = name
	} else if arg.Fixed = cudaTypes[strings.ToLower(name)]; arg.Fixed == 0 {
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
