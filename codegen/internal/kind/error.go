package kind

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// The causes of errors, which package codegen describes.
var (
	ErrType  = check.ErrType
	ErrArgs  = check.ErrArgs
	ErrShape = errors.New("wrong shape")
	ErrFault = errors.New("the kernel faulted")
)

// ErrNoStrategy says that a stage would be slow as it is, or cannot run at all. Its parts should run as several.
var ErrNoStrategy = errors.New("no strategy suits the stage")

// TooMany is the error of a call that has more of something than a grid has threads.
func TooMany(what string) error {
	return errs.Newf(ErrShape, "the call has more %s than one launch can cover: split it into several", what)
}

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

// Public gives the compiler's errors the type that users can name.
func Public(err error) error {
	e, ok := errors.AsType[*syntax.Error](err)
	switch {
	case !ok:
		return err
	case e.Span == syntax.Nowhere:
		return placeless{e.Problem}
	}
	return &Error{e.Part, e.Line, e.Column, e.Message, e.Hint, e.Excerpt, e.Cause}
}
