package codegen

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/hints"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

// primitive is one with the kind that brings it.
type primitive struct {
	*kind.Primitive
	kind *kind.Kind
}

func init() {
	for _, p := range primitives() {
		hints.AddPrimitive(p.Name, p.Hint)
	}
}

func primitives() (list []primitive) {
	for _, owner := range kinds {
		for i := range owner.Primitives {
			list = append(list, primitive{&owner.Primitives[i], owner})
		}
	}
	return list
}

func primitiveNamed(name string) (_ primitive, found bool) {
	for _, p := range primitives() {
		if p.Name == name {
			return p, true
		}
	}
	return primitive{}, false
}

// Primitives lists the ready kernels that a body cannot call.
func Primitives() []Function {
	var list []Function
	for _, p := range primitives() {
		list = append(list, describePrimitive(p))
	}
	return list
}

func parsePrimitive(p primitive) (k *Kernel, err error) {
	if p.Body == "" {
		k, err = newKernel(check.Declare(p.Signature))
	} else {
		k, err = Parse(p.Signature, p.Body)
	}
	if err != nil {
		return nil, err
	}
	k.parsed.Primitive, k.kind = p.Primitive, p.kind
	return k, nil
}

func describePrimitive(p primitive) Function {
	f := Function{Name: p.Name, Group: p.Group, Types: slices.Clone(p.Types), Doc: p.Doc}
	k, err := parsePrimitive(p)
	if err != nil {
		panic(err) // in the kind's own text
	}
	for _, arg := range k.Args() {
		if arg.Out {
			f.Outputs = append(f.Outputs, arg.Name)
		} else {
			f.Inputs = append(f.Inputs, arg.Name)
		}
	}
	return f
}
