package elemwise

import (
	"unique"

	"github.com/gpuelem/gpuelem/codegen"
)

// program is a kernel checked for some operand types.
type program struct {
	*codegen.Program
	label string // the kernel's
	programKey
	// id is the same for kernels made again from one text, so they share what is loaded.
	id     unique.Handle[programID]
	serial uint64 // its own
}

type programID struct {
	ufunc string
	text
	traits
	programKey
}

// programKey tells one kernel's programs apart.
type programKey struct {
	types   operandTypes
	options codegen.CheckOptions
	hasCore bool
}

// operandTypes has a typeByte for each operand.
type operandTypes [codegen.MaxArgs]uint8

// typeByte packs all that checking depends on: the type, whether it is weak, and whether it is a scalar that
// the size of a core may come from, or that stands for a vector.
func typeByte(o *codegen.Operand, hasCore bool) uint8 {
	switch {
	case o.Weak:
		return uint8(o.DType) | 0x80
	case hasCore && o.Scalar:
		return uint8(o.DType) | 0x40
	}
	return uint8(o.DType)
}

func (k *Kernel) program(operands []codegen.Operand, options codegen.CheckOptions) (*program, error) {
	key := programKey{options: options, hasCore: k.hasCore()}
	for i := range operands {
		key.types[i] = typeByte(&operands[i], key.hasCore)
	}
	if p, ok := k.programs.get(key); ok {
		return p, nil
	}
	checked, err := k.parsed.Check(operands, options)
	if err != nil {
		return nil, err
	}
	p := &program{checked, k.label(), key, unique.Make(programID{k.ufunc, k.text, k.traits, key}), serials.Add(1)}
	k.programs.put(key, p)
	return p, nil
}

// takes reports whether p was checked for these options and the types of these operands.
func (p *program) takes(operands []codegen.Operand, options codegen.CheckOptions) bool {
	for i := range operands {
		if p.types[i] != typeByte(&operands[i], p.hasCore) {
			return false
		}
	}
	return p.options == options
}
