package elemwise

import (
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Place is where arrays are made and calls run: a [*Device], a [*Stream], a [*Scope], or
// what [NewGraph] passes to its function.
type Place interface{ place() *execContext }

// On names the place for a call. Without it, the arrays give the device, and the call
// runs on the newest open [Stream] that any of them was made on.
// Unless the place is a [Scope], new outputs join the newest scope that the arrays are in.
func On(place Place) Option { return execContextOf(place) }

// execContext says where work runs, and which scope takes its arrays. Every Place has one.
type execContext struct {
	device     *Device
	userStream *Stream // nil for the device's own
	scope      *Scope
	recording  *recording
	isInner    bool // see forTemporaries
}

// serials numbers streams, scopes and programs.
// By that a request's own streams and scopes are told from those that it shares.
var serials atomic.Uint64

// nilExecContext is the execContext of a nil Place.
var nilExecContext = new(execContext)

func execContextOf(place Place) *execContext {
	if place == nil {
		return nilExecContext
	}
	return place.place()
}

func (ec *execContext) place() *execContext { return ec }

func (ec *execContext) apply(o *options) { o.on = ec }

// placeIn returns what the last On among some options names, or nil, and whether they are all On.
func placeIn(list []Option) (on *execContext, isOnlyPlace bool) {
	isOnlyPlace = true
	for _, option := range list {
		if ec, isPlace := option.(*execContext); isPlace {
			on = ec
		} else if option != nil {
			isOnlyPlace = false
		}
	}
	return on, isOnlyPlace
}

// follow completes an execContext from the arrays of some work. on is what the caller named, or nil.
func (ec *execContext) follow(on *execContext, buffers []*buffer) {
	if on != nil {
		*ec = *on
	}
	followsStream := on == nil
	followsScope := on == nil || on.scope == nil && !on.isInner
	for _, b := range buffers {
		if ec.device == nil {
			ec.device = b.device
		}
		if s := b.userStream; s != nil && followsStream && s.isNewerThan(ec.userStream) && !s.closed.Load() {
			ec.userStream = s
		}
		if s := b.scope.Load(); s != nil && followsScope && s.isNewerThan(ec.scope) {
			ec.scope = s
		}
	}
}

// check refuses a place that the caller named, if it is nil or closed.
func (ec *execContext) check() error {
	switch {
	case ec == nil || ec.isInner:
	case ec.device == nil:
		return errs.Newf(ErrArgs, "the device, stream or scope is nil, or was not made by this package")
	case ec.userStream != nil && ec.userStream.closed.Load():
		return errs.Newf(ErrClosed, "the stream is closed")
	case ec.scope != nil && ec.scope.closed.Load():
		return errs.Newf(ErrClosed, "the scope is closed")
	case ec.recording != nil:
		return ec.recording.use()
	}
	return nil
}

// enter keeps the device of a place that the caller named open, until its leave.
func (ec *execContext) enter() error {
	if err := ec.check(); err != nil {
		return err
	}
	return ec.device.enter()
}

// pickStream returns the stream for work here on some buffers.
func (ec *execContext) pickStream(buffers ...*buffer) *queue.Stream {
	switch streams := ec.device.streams; {
	case ec.userStream != nil:
		return ec.userStream.stream
	case !streams.IsContended():
		return streams.Main()
	}
	uses := make([]queue.Use, 0, 8)
	for _, b := range buffers {
		uses = append(uses, b.history.Reading())
	}
	return ec.device.streams.Spread(uses)
}

// origin returns what the faults of work here are reported to, if they reach memory that others can read.
func (ec *execContext) origin() *faults.Origin {
	if ec.userStream != nil {
		return ec.userStream.origin
	}
	return ec.device.origin
}

// useAt keeps a and its device open while f runs, at the place that on names, if it is not nil.
func (a *Array) useAt(on *execContext, f func(ec *execContext) error) error {
	if err := a.acquire(); err != nil {
		return err
	}
	defer a.buffer.release()
	ec := new(execContext)
	ec.follow(on, []*buffer{a.buffer})
	if ec.device != a.buffer.device {
		return errs.Newf(ErrArgs, "the array is not on the device of the place that was named")
	}
	if err := on.check(); err != nil {
		return err
	}
	if err := ec.device.enter(); err != nil {
		return err
	}
	defer ec.device.leave()
	return f(ec)
}

// use is useAt where a's own work goes.
func (a *Array) use(f func(ec *execContext) error) error { return a.useAt(nil, f) }

// forTemporaries returns the execContext for a call that the library makes within another's work. That
// work goes on if its stream or scope is closed meanwhile, and closes the outputs itself.
func (ec *execContext) forTemporaries() *execContext {
	return &execContext{device: ec.device, userStream: ec.userStream, recording: ec.recording, isInner: true}
}
