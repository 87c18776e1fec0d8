package operand

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
)

// ParseForAny is [Parse] for a kernel that may have several signatures. Lists then have NumPy's
// default types, if a signature takes those. If not, they have the types of the first one that
// can hold them and takes the other arrays.
func ParseForAny(signatures [][]codegen.Arg, texts map[string]string, dir string) (*List, error) {
	shared := slices.Clone(signatures[0])
	for _, args := range signatures {
		for i, arg := range args {
			if arg.Type != shared[i].Type {
				shared[i].Type = 0
			}
		}
	}
	l, err := Parse(shared, texts, dir)
	if err != nil || len(signatures) == 1 {
		return l, err
	}
	operands, err := l.Describe()
	takesThem := func(args []codegen.Arg) bool { return takes(args, operands) }
	if err == nil && slices.ContainsFunc(signatures, takesThem) {
		return l, nil
	}
	for _, args := range signatures {
		typed := &List{args, l.values, l.roots}
		if operands, err := typed.Describe(); err == nil && takes(args, operands) {
			return typed, nil
		}
	}
	return l, nil // for the call to refuse, with the list of signatures
}

func takes(args []codegen.Arg, operands map[string]Operand) bool {
	return !slices.ContainsFunc(args, func(arg codegen.Arg) bool {
		o, given := operands[arg.Name]
		if o.Scalar.Weak && arg.Type != 0 {
			return dtype.PromoteWeak(arg.Type, o.DType.Kind()) != arg.Type
		}
		return given && arg.In && arg.Type != 0 && !dtype.CanCast(o.DType, arg.Type, dtype.Safe)
	})
}
