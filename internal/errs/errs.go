// Package errs makes errors that are of a kind, for errors.Is, which their messages need not spell out.
package errs

import "fmt"

type marked struct{ cause, kind error }

func (e marked) Error() string   { return e.cause.Error() }
func (e marked) Unwrap() []error { return []error{e.cause, e.kind} }

// Mark returns an error with the message of cause, that is also of the given kind.
func Mark(cause, kind error) error { return marked{cause, kind} }

// Newf is fmt.Errorf for an error of the given kind.
func Newf(kind error, format string, args ...any) error {
	return Mark(fmt.Errorf(format, args...), kind)
}
