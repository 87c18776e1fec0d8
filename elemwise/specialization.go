package elemwise

import (
	"slices"
	"strings"
	"unique"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/jit"
)

// specialization is one variant of a program, which is what gets compiled. It is a [jit.Kernel].
type specialization struct {
	program *program
	variant codegen.Variant
}

type specializationID = jit.ID[unique.Handle[programID], codegen.Variant]

func (s *specialization) id() specializationID {
	return specializationID{Program: s.program.id, Variant: s.variant}
}

func (s *specialization) Name() string { return s.program.label }

func (s *specialization) FastMath(source string) bool { return codegen.HasFastMath(source) }

func (s *specialization) Locate(err error, source string) error { return codegen.Locate(err, source) }

func (s *specialization) IsGeneric() bool {
	return slices.Contains(s.program.GenericVariants(), s.variant)
}

// Describe tells a kernel's specializations apart for a person, as in "float32 flat,rows,flat".
func (s *specialization) Describe() string {
	var types []string
	for _, t := range s.program.Types() {
		if !slices.Contains(types, t.String()) {
			types = append(types, t.String())
		}
	}
	text := strings.Join(types, ",") + " " + s.variant.String()
	if s.program.options.Indexed {
		text += " at"
	}
	if s.program.options.FastMath {
		text += " fast-math"
	}
	return text
}
