package elemwise

import (
	"slices"
	"strings"
	"unique"

	"github.com/gpuelem/gpuelem/codegen"
)

// program is a kernel checked for some operand types.
type program struct {
	*codegen.Program
	label string // the kernel's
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
	p := &program{checked, k.label(), types, unique.Make(programID{k.signature, k.body, types})}
	k.programs.put(types, p)
	return p, nil
}

// unit is one variant of a program, which is what gets compiled.
type unit struct {
	program *program
	variant codegen.Variant
}

type unitID struct {
	program unique.Handle[programID]
	variant codegen.Variant
}

func (u *unit) id() unitID { return unitID{u.program.id, u.variant} }

func (u *unit) isGeneric() bool { return u.variant == codegen.Variant{} }

// describe tells a kernel's units apart for a person, as in "float32 flat,rows,flat".
func (u *unit) describe() string {
	var types []string
	for _, t := range u.program.Types() {
		if !slices.Contains(types, t.String()) {
			types = append(types, t.String())
		}
	}
	return strings.Join(types, ",") + " " + u.variant.String()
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
