package faults_test

import (
	"testing"

	"github.com/gpuelem/gpuelem/internal/faults"
)

// sync returns the fault that a wait for a stream would.
func (r *rig) sync(s *stream) error {
	return r.tracker.ReportEscapes(r.Context(), r.tracker.Escapes(s.origin))
}

// newSink returns an array that others can read without a wait.
func (r *rig) newSink() (array, *faults.Sink) {
	x := r.newArray(4)
	return x, r.tracker.OpenSink(&x.taints, x.Elements)
}

func TestAFaultInASinkReachesTheWaitForItsStream(t *testing.T) {
	r := newRig(t)
	x, private := r.newArray(4), r.newArray(4)
	shared := x.slice(0, 2)
	sink := r.tracker.OpenSink(&x.taints, shared.Elements)
	r.raise(r.a, 1, private)
	r.raise(r.a, 2, x.slice(2, 4))
	r.compute(r.b, shared, private)
	r.equal("the stream that wrote no sink", r.sync(r.a), nil)
	r.equal("the stream that did", r.sync(r.b), code(1))
	r.equal("that stream again", r.sync(r.b), code(1))
	r.equal("all streams", r.tracker.ReportEscapes(t.Context(), r.tracker.Escapes(nil)), code(1))
	r.equal("the sink", r.tracker.ReportSink(t.Context(), sink), code(1))
}

func TestAStreamReportsAFaultOnceAfterItsElementsHaveLostIt(t *testing.T) {
	for name, c := range map[string]struct {
		lose func(*rig, array, *faults.Sink)
		want error
	}{
		"overwritten": {func(r *rig, x array, _ *faults.Sink) { r.compute(r.a, x) }, code(1)},
		"closed":      {func(r *rig, _ array, sink *faults.Sink) { r.tracker.CloseSink(sink) }, code(1)},
		"cleared":     {func(r *rig, x array, _ *faults.Sink) { r.tracker.Clear(&x.taints, x.Elements) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			x, sink := r.newSink()
			r.raise(r.a, 1, x)
			c.lose(r, x, sink)
			r.equal("two waits", []error{r.sync(r.a), r.sync(r.a)}, []error{c.want, nil})
		})
	}
}

func TestAnExportsStreamGetsAFaultThatAnotherWaitHasReported(t *testing.T) {
	r := newRig(t)
	x := r.newArray(4)
	r.raise(r.a, 1, x)
	sink := r.tracker.OpenSink(&x.taints, x.Elements)
	r.tracker.Export(sink, r.b.origin)
	r.reports("the array", x, code(1))
	r.tracker.CloseSink(sink)
	r.equal("the stream that wrote it before", r.sync(r.a), nil)
	r.equal("the export's stream", []error{r.sync(r.b), r.sync(r.b)}, []error{code(1), nil})
}

func TestAStreamTakesOnTheFaultsBeforeAnEvent(t *testing.T) {
	r := newRig(t)
	x, _ := r.newSink()
	early := r.tracker.Escapes(r.a.origin)
	r.raise(r.a, 1, x)
	r.tracker.Inherit(r.b.origin, early)
	r.equal("after an earlier event", r.sync(r.b), nil)
	r.tracker.Inherit(r.b.origin, r.tracker.Escapes(r.a.origin))
	r.equal("after a later event", r.sync(r.b), code(1))
}

func TestTheNextUserOfAStreamHasNoneOfItsFaults(t *testing.T) {
	r := newRig(t)
	x, _ := r.newSink()
	r.raise(r.a, 1, x)
	other := &stream{r.a.Stream, &faults.Origin{Handle: r.a.Handle()}}
	r.equal("while both use it", r.sync(other), code(1))
	r.a.origin.IsClosed.Store(true)
	r.equal("once the first has closed it", r.sync(other), nil)
}

func TestClosingReportsOnlyAFaultThatNoWaitHas(t *testing.T) {
	r := newRig(t)
	x, _ := r.newSink()
	r.raise(r.a, 1, x.slice(0, 2))
	r.raise(r.a, 2, x.slice(2, 4))
	r.reports("the first half", x.slice(0, 2), code(1))
	r.equal("closing", r.tracker.ReportRemaining(), code(2))
}

func TestALeakedSinkGoesOnReporting(t *testing.T) {
	r := newRig(t)
	x, first := r.newSink()
	r.tracker.LeakSink(first)
	r.tracker.LeakSink(r.tracker.OpenSink(&x.taints, x.Elements))
	r.raise(r.a, 1, x)
	r.equal("two waits", []error{r.sync(r.a), r.sync(r.a)}, []error{code(1), code(1)})
}

func TestLinkedBuffersShareTheirFaults(t *testing.T) {
	r := newRig(t)
	x, sink := r.newSink()
	r.raise(r.a, 1, x)
	alias := array{&buffer{addr: x.addr}, x.Elements}
	aliasSink := r.tracker.OpenSink(&alias.taints, alias.Elements)
	r.tracker.Link(aliasSink, sink)
	r.reports("an earlier fault", alias, code(1))
	r.compute(r.a, alias)
	r.reports("overwritten through the alias", x, nil)
	r.raise(r.a, 2, x)
	r.reports("a later fault", alias, code(2))

	r.tracker.Unlink(aliasSink)
	r.compute(r.a, x)
	r.reports("once unlinked", alias, code(2))
}
