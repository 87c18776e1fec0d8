package plan

import "errors"

// ErrShape is the cause of errors that other sizes would not give.
var ErrShape = errors.New("wrong shape")

// tooMany is the error of a call that has more of something than a grid has threads.
type tooMany string

func (what tooMany) Error() string {
	return "the call has more " + string(what) + " than one launch can cover: split it into several"
}

func (tooMany) Unwrap() error { return ErrShape }
