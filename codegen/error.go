package codegen

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/plan"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

var (
	// ErrType marks a type that an argument or an operation does not take, and a
	// weak integer that does not fit in the type it meets.
	ErrType = check.ErrType
	// ErrArgs marks an option that a kernel does not take.
	ErrArgs = check.ErrArgs
	// ErrShape marks a reduction of no elements that has no value, such as their maximum,
	// and other sizes that a kernel cannot take.
	ErrShape = plan.ErrShape
	// ErrFault marks what went wrong on the device because of the data, such as a failed assert.
	ErrFault = errors.New("the kernel faulted")
)

// Error points at a place in a kernel's text. It prints with the line and a caret.
type Error struct {
	Part    string // "body", "signature" or "preamble"
	Line    int    // from 1
	Column  int    // from 1, in characters
	Message string
	Hint    string // what to do about it; may be empty

	excerpt string
	cause   error
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s:%d:%d: %s", e.Part, e.Line, e.Column, e.Message)
	if e.excerpt != "" {
		text += "\n" + e.excerpt
	}
	if e.Hint != "" {
		text += "\nhint: " + e.Hint
	}
	return text
}

// Unwrap returns [ErrType], [ErrShape], [ErrFault] or [errors.ErrUnsupported] where one applies,
// or the compiler's own error for a mistake in CUDA C.
func (e *Error) Unwrap() error { return e.cause }

// placeless is a problem of a kernel that has no text to point into.
type placeless struct{ syntax.Problem }

func (e placeless) Error() string { return strings.TrimSuffix(e.Message+"; "+e.Hint, "; ") }

func (e placeless) Unwrap() error { return e.Cause }

// public gives the compiler's errors the type that users can name.
func public(err error) error {
	e, ok := errors.AsType[*syntax.Error](err)
	switch {
	case !ok:
		return err
	case e.Span == syntax.Nowhere:
		return placeless{e.Problem}
	}
	return &Error{e.Part, e.Line, e.Column, e.Message, e.Hint, e.Excerpt, e.Cause}
}
