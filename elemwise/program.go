package elemwise

import (
	"unique"

	"github.com/gpuelem/gpuelem/codegen"
)

// program is a kernel checked for some operand types.
type program struct {
	*codegen.Program
	types operandTypes
	// id is the same for kernels made again from one text, so they share what is loaded.
	id unique.Handle[programID]
}

type programID struct {
	signature, body string
	types           operandTypes
}

// operandTypes has a typeByte for each operand.
type operandTypes [codegen.MaxArgs]uint8

// typeByte packs all that checking depends on: the type, and whether it is weak.
func typeByte(o *codegen.Operand) uint8 {
	if o.Weak {
		return uint8(o.DType) | 0x80
	}
	return uint8(o.DType)
}

func (k *Kernel) program(operands []codegen.Operand) (*program, error) {
	var types operandTypes
	for i := range operands {
		types[i] = typeByte(&operands[i])
	}
	if p, ok := k.programs.get(types); ok {
		return p, nil
	}
	checked, err := k.parsed.Check(operands)
	if err != nil {
		return nil, err
	}
	p := &program{checked, types, unique.Make(programID{k.signature, k.body, types})}
	k.programs.put(types, p)
	return p, nil
}

// takes reports whether p was checked for the types of these operands.
func (p *program) takes(operands []codegen.Operand) bool {
	for i := range operands {
		if p.types[i] != typeByte(&operands[i]) {
			return false
		}
	}
	return true
}
