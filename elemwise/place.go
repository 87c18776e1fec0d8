package elemwise

import (
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/faults"
	"github.com/gpuelem/gpuelem/internal/queue"
)

// Place is where arrays are made and calls run: a [*Device], a [*Stream], a [*Scope], or
// what [NewGraph] passes to its function.
type Place interface{ place() *site }

// On names the place for a call. Without it, the arrays give the device, and the call
// runs on the newest open [Stream] that any of them was made on.
// Unless the place is a [Scope], new outputs join the newest scope that the arrays are in.
func On(place Place) Option { return siteOf(place) }

// site is what every Place comes to.
type site struct {
	device    *Device
	stream    *Stream // nil for the device's own
	scope     *Scope
	recording *recording
	isInner   bool // see forTemporaries
}

// serials numbers streams, scopes and programs. By that a request's own streams and scopes are told from those that it shares.
var serials atomic.Uint64

// nowhere is the site of a nil Place.
var nowhere = new(site)

func siteOf(place Place) *site {
	if place == nil {
		return nowhere
	}
	return place.place()
}

func (at *site) place() *site { return at }

func (at *site) apply(o *options) { o.on = at }

// placeIn returns what the last On among some options names, or nil, and whether they are all On.
func placeIn(list []Option) (on *site, isOnlyPlace bool) {
	isOnlyPlace = true
	for _, option := range list {
		if at, isPlace := option.(*site); isPlace {
			on = at
		} else if option != nil {
			isOnlyPlace = false
		}
	}
	return on, isOnlyPlace
}

// follow completes a site from the arrays of some work. on is what the caller named, or nil.
func (at *site) follow(on *site, buffers []*buffer) {
	if on != nil {
		*at = *on
	}
	for _, b := range buffers {
		if at.device == nil {
			at.device = b.device
		}
		if s := b.stream; s != nil && on == nil && (at.stream == nil || s.serial > at.stream.serial) && !s.closed.Load() {
			at.stream = s
		}
		if s := b.scope.Load(); s != nil && (on == nil || on.scope == nil && !on.isInner) && (at.scope == nil || s.serial > at.scope.serial) {
			at.scope = s
		}
	}
}

// check refuses a place that the caller named, if it is nil or closed.
func (at *site) check() error {
	switch {
	case at == nil || at.isInner:
	case at.device == nil:
		return errs.Newf(ErrArgs, "the device, stream or scope is nil, or was not made by this package")
	case at.stream != nil && at.stream.closed.Load():
		return errs.Newf(ErrClosed, "the stream is closed")
	case at.scope != nil && at.scope.closed.Load():
		return errs.Newf(ErrClosed, "the scope is closed")
	case at.recording != nil:
		return at.recording.use()
	}
	return nil
}

// enter keeps the device of a place that the caller named open, until its leave.
func (at *site) enter() error {
	if err := at.check(); err != nil {
		return err
	}
	return at.device.enter()
}

// lane returns the stream for work here on some buffers.
func (at *site) lane(buffers ...*buffer) *queue.Stream {
	switch streams := at.device.streams; {
	case at.stream != nil:
		return at.stream.lane
	case !streams.IsContended():
		return streams.Main()
	}
	uses := make([]queue.Use, 0, 8)
	for _, b := range buffers {
		uses = append(uses, b.history.Reading())
	}
	return at.device.streams.Spread(uses)
}

// origin returns what the faults of work here are reported to, if they reach memory that others can read.
func (at *site) origin() *faults.Origin {
	if at.stream != nil {
		return at.stream.origin
	}
	return at.device.origin
}

// useAt keeps a and its device open while f runs, at the place that on names, if it is not nil.
func (a *Array) useAt(on *site, f func(at *site) error) error {
	if err := a.acquire(); err != nil {
		return err
	}
	defer a.buffer.release()
	at := new(site)
	if at.follow(on, []*buffer{a.buffer}); at.device != a.buffer.device {
		return errs.Newf(ErrArgs, "the array is not on the device of the place that was named")
	}
	if err := on.check(); err != nil {
		return err
	}
	if err := at.device.enter(); err != nil {
		return err
	}
	defer at.device.leave()
	return f(at)
}

// use is useAt where a's own work goes.
func (a *Array) use(f func(at *site) error) error { return a.useAt(nil, f) }

// forTemporaries returns the site for a call that the library makes within another's work. That
// work goes on if its stream or scope is closed meanwhile, and closes the outputs itself.
func (at *site) forTemporaries() *site {
	return &site{device: at.device, stream: at.stream, recording: at.recording, isInner: true}
}
