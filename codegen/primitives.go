package codegen

import (
	"iter"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/hints"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
)

func init() {
	for p := range primitives() {
		hints.AddPrimitive(p.Name, p.Hint)
	}
}

// primitives yields each with the kind that brings it.
func primitives() iter.Seq2[*kind.Primitive, *kind.Kind] {
	return func(yield func(*kind.Primitive, *kind.Kind) bool) {
		for _, owner := range kinds {
			for i := range owner.Primitives {
				if !yield(&owner.Primitives[i], owner) {
					return
				}
			}
		}
	}
}

func primitiveNamed(name string) *kind.Primitive {
	for p := range primitives() {
		if p.Name == name {
			return p
		}
	}
	return nil
}

func kindOf(primitive *kind.Primitive) *kind.Kind {
	for p, owner := range primitives() {
		if p == primitive {
			return owner
		}
	}
	return nil
}

// Primitives lists the ready kernels that a body cannot call.
func Primitives() []Function {
	var list []Function
	for p := range primitives() {
		list = append(list, describePrimitive(p))
	}
	return list
}

func parsePrimitive(p *kind.Primitive) (k *Kernel, err error) {
	if p.Body == "" {
		k, err = newKernel(check.Declare(p.Signature))
	} else {
		k, err = Parse(p.Signature, p.Body)
	}
	if err != nil {
		return nil, err
	}
	k.parsed.Primitive = p
	return k, nil
}

func describePrimitive(p *kind.Primitive) Function {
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
