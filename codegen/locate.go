package codegen

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/gpuelem/gpuelem/codegen/internal/buildlog"
	"github.com/gpuelem/gpuelem/codegen/internal/render"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// Locate turns the error of compiling a source into an [*Error] that wraps it, if NVRTC, g++ or
// clang++ blames a kernel's own CUDA C. It returns any other error as it is.
func Locate(err error, source string) error {
	user, hasUserText := render.FindUserText(source)
	if _, done := errors.AsType[*Error](err); err == nil || done || !hasUserText {
		return err
	}
	first, found := buildlog.First(err.Error())
	if !found {
		return err
	}
	text := syntax.Source{Name: "body", Text: user.Body}
	if first.Part == "preamble" && user.Preamble != "" {
		text = syntax.Source{Name: "preamble", Text: user.Preamble}
	}
	problem := syntax.Problem{Message: first.Message, Cause: err}
	at, inside := first.Offset(text.Text)
	switch {
	case first.Part == "preamble" && user.Preamble == "":
		return err // in the list of parameters, which is not the user's text
	case !inside:
		problem.Hint = fmt.Sprintf("the compiler found this after the %s: look for a bracket, a semicolon or an #endif that is missing or extra", text.Name)
	case user.TypeVars != nil:
		problem.Hint = "it was compiled with " + strings.Join(user.TypeVars, ", ")
	}
	rest := strings.TrimLeftFunc(text.Text[at:], func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	problem.Span = syntax.Span{Start: at, End: len(text.Text) - len(rest)}
	return public(text.Locate(problem))
}
