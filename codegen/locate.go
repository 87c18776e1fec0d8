package codegen

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/gpuelem/gpuelem/codegen/internal/cudac"
	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// HasFastMath reports whether a source is to be compiled with it. Not all of a fast kernel's sources are.
func HasFastMath(source string) bool { return emit.HasFastMath(source) }

// Locate turns the error of compiling a source into an [*Error] that wraps it, if NVRTC, g++ or
// clang++ blames a kernel's own CUDA C. It returns any other error as it is.
func Locate(err error, source string) error {
	user, hasUserText := emit.FindUserText(source)
	if err == nil || !hasUserText {
		return err
	}
	preamble, body := syntax.Source{Name: "preamble", Text: user.Preamble}, syntax.Source{Name: "body", Text: user.Body}
	first, found := firstMistake(err.Error())
	switch {
	case !found:
		return locateUndefined(err, preamble, body)
	case first.Part == body.Name:
		return locateMistake(err, first, body, user.TypeVars)
	case preamble.Text != "":
		return locateMistake(err, first, preamble, user.TypeVars)
	}
	return err // in the list of parameters, which is not the user's text
}

func locateMistake(err error, m compileMistake, text syntax.Source, typeVars []string) error {
	at, inside := m.Offset(text.Text)
	at, text.Text = cudac.AsWritten(text.Text, at)
	isInName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	rest := strings.TrimLeftFunc(text.Text[at:], isInName)
	problem := syntax.Problemf(syntax.Span{Start: at, End: len(text.Text) - len(rest)}, "%s", m.Message).Because(err)
	if !inside {
		problem = problem.Hintf("the compiler found this after the %s: "+
			"look for a bracket, a semicolon or an #endif that is missing or extra", text.Name)
	} else if typeVars != nil {
		problem = problem.Hintf("it was compiled with %s", strings.Join(typeVars, ", "))
	}
	return kind.Public(text.Locate(problem))
}

// locateUndefined points at the first mention of a function that a linker missed, since that gives no line.
func locateUndefined(err error, texts ...syntax.Source) error {
	name := undefinedName(err.Error())
	if name == "" {
		return err
	}
	mention := regexp.MustCompile(`\b` + name + `\s*\(`)
	for _, text := range texts {
		_, text.Text = cudac.AsWritten(text.Text, 0)
		if at := mention.FindStringIndex(text.Text); at != nil {
			span := syntax.Span{Start: at[0], End: at[0] + len(name)}
			problem := syntax.Problemf(span, "%q is declared, but never defined for these arguments", name)
			return kind.Public(text.Locate(problem.Because(err)))
		}
	}
	return err
}
