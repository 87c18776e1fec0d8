package emit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// A preamble may have a complex type of their own, so each name of ours is declared only
// for a text that uses it and does not declare it.
var complexNames = []struct {
	used, declared *regexp.Regexp
	declaration    string
}{
	{word(`complex\s*<`), word(`(struct|class|using)\s+complex\b`), "using gpuelem::own::complex;\n"},
	{
		word(`polar\s*\(`),
		word(`polar\s*\([^;{}()]*\)\s*\{|define\s+polar\b|(struct|class)\s+polar\b`),
		"using gpuelem::own::polar;\n",
	},
	{word(`thrust\s*::`), word(`namespace\s+thrust\b`), "namespace thrust = gpuelem::own;\n"},
	{word(`pycuda\s*::`), word(`namespace\s+pycuda\b`), "namespace pycuda = gpuelem::own;\n"},
}

func word(pattern string) *regexp.Regexp { return regexp.MustCompile(`\b(?:` + pattern + `)`) }

const (
	complexTypes = "using complex64 = gpuelem::own::ComplexNumber<float>;\n" +
		"using complex128 = gpuelem::own::ComplexNumber<double>;\n"
	// A macro with parameters leaves the fields alone, since no bracket follows those.
	partMacros = "#define real(...) gpuelem_real(__VA_ARGS__)\n#define imag(...) gpuelem_imag(__VA_ARGS__)\n"
)

var callsPart = regexp.MustCompile(`(\.|->)\s*(real|imag)\s*\(`)

// complexSupport is what a user's text needs for its complex numbers.
type complexSupport struct {
	helpers      string // their names
	declarations string // before the generated code
	macros       string // after it
}

func complexSupportFor(user *ir.CUDA) (s complexSupport) {
	if slices.ContainsFunc(user.Params, isComplex) {
		s.declarations = complexTypes
	}
	for _, name := range complexNames {
		if name.used.MatchString(user.Code) && !name.declared.MatchString(user.Code) {
			s.declarations += name.declaration
		}
	}
	if s.declarations == "" {
		return s
	}
	helpers := []string{"ComplexNumber"}
	for name := range identifiers(user.Code) {
		helpers = append(helpers, "Own"+strings.ToUpper(name[:1])+name[1:])
	}
	s.helpers = strings.Join(helpers, " ") + "\n"
	if callsPart.MatchString(user.Code) {
		s.macros = partMacros
	}
	return s
}
