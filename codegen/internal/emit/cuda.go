package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/cudac"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/dtype"
)

// A source that has the user's CUDA C keeps the two kinds of code apart. What is generated has a
// namespace, so the user's names are free. It also comes first, out of reach of their macros.

const (
	cudaFunction = "__device__ __forceinline__ void gpuelem_body("
	// Compilers name a text so in their messages. No file is likely to have such a name.
	preambleStart = "#line 1 \"<preamble>\"\n"
	bodyStart     = "#line 1 \"<body>\"\n"
	// An empty line ends a text, for a last backslash to join. The last semicolon may be left out.
	preambleEnd = "\n\n" + cudaFunction
	bodyEnd     = "\n\n;}\n"
	typesStart  = "\n// The kernel's type variables.\n"
)

var plainTypes = map[dtype.Type]string{
	dtype.Bool: "bool", dtype.Float32: "float", dtype.Float64: "double",
	dtype.Int8: "signed char", dtype.Int16: "short", dtype.Int32: "int", dtype.Int64: "long long",
	dtype.Uint8: "unsigned char", dtype.Uint16: "unsigned short", dtype.Uint32: "unsigned int",
	dtype.Uint64:    "unsigned long long",
	dtype.Complex64: "complex64", dtype.Complex128: "complex128",
}

func isComplex(p ir.Param) bool { return p.DType.Kind() == dtype.Complex }

// paramType is the C type that the user's code sees.
func paramType(p ir.Param) string { return plainTypes[ir.ComputeType(p.DType)] }

func (w *bodyWriter) invoke(s *ir.Invoke) {
	var args, copies []string
	for i, p := range s.CUDA.Params {
		name := w.variable(s.Args[i])
		if isComplex(p) && p.Out {
			own := w.names.stem(s.Args[i]) + "_number"
			w.line("::%s %s = %s;", paramType(p), own, name)
			copies = append(copies, name+" = "+own+";")
			name = own
		}
		args = append(args, name)
	}
	w.line("::gpuelem_body(%s);", strings.Join(args, ", "))
	for _, line := range copies {
		w.line("%s", line)
	}
}

// assembleCUDA is the end of [Source.Assemble] for a program that has the user's CUDA C.
func assembleCUDA(user *ir.CUDA, heading, constants, code string) string {
	var types, params []string
	for _, p := range user.Params {
		t := "const " + paramType(p)
		if p.Out {
			t = paramType(p) + "&"
		}
		types = append(types, t)
		params = append(params, t+" "+p.Name)
	}
	support := complexSupportFor(user)
	needs := support.helpers + code
	if strings.Contains(user.Preamble+user.Body, cudac.Helper) {
		needs += "\n" + cudac.Helper
	}
	return heading +
		inNamespace(constants+"\n"+helpersFor(needs)) + "\n" +
		support.declarations + cudaFunction + strings.Join(types, ", ") + ");\n" +
		inNamespace(code) +
		"using gpuelem::" + Entry + ";\n" + support.macros + typeVariables(user) + "\n" +
		preambleStart + user.Preamble + preambleEnd + strings.Join(params, ", ") + ") {\n" +
		bodyStart + user.Body + bodyEnd
}

// typeVariables declares those of a signature.
func typeVariables(user *ir.CUDA) string {
	var lines []string
	for _, p := range user.Params {
		line := fmt.Sprintf("using %s = %s;\n", p.TypeVar, paramType(p))
		if p.TypeVar != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return ""
	}
	return typesStart + strings.Join(lines, "")
}

func inNamespace(code string) string {
	return "\nnamespace gpuelem {\n\n" + code + "\n}  // namespace gpuelem\n"
}

// UserText is what a source has of the user's CUDA C.
type UserText struct {
	Preamble, Body string
	TypeVars       []string // such as "T = float"
}

// FindUserText takes apart what assembleCUDA joined. It reports false for any other source.
func FindUserText(source string) (user UserText, found bool) {
	generated, rest, _ := strings.Cut(source, preambleStart)
	user.Preamble, rest, _ = strings.Cut(rest, preambleEnd)
	_, rest, found = strings.Cut(rest, bodyStart)
	user.Body = strings.TrimSuffix(rest, bodyEnd)
	_, typeVars, _ := strings.Cut(generated, typesStart)
	for line := range strings.Lines(strings.TrimSpace(typeVars)) {
		user.TypeVars = append(user.TypeVars, strings.TrimRight(strings.TrimPrefix(line, "using "), ";\n"))
	}
	return user, found
}
