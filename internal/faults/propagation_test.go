package faults_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/internal/faults"
)

func TestAFaultFollowsTheDataAndNothingElse(t *testing.T) {
	r := newRig(t)
	x, y := r.newArray(4), r.newArray(4)
	z, other := r.newArray(4), r.newArray(4)
	r.raise(r.a, 1, x)
	r.raise(r.a, none, other)
	r.raise(r.b, none, y, x, other)
	r.compute(r.a, z, y)
	r.reports("computed from it in two calls", z, code(1), code(1))
	r.reports("the call's own output", x, code(1), code(1))
	r.reports("another array of the stream", other, nil)

	r.compute(r.b, other, z)
	r.reports("computed after it was reported", other, code(1))
}

func TestABufferWithNoFaultIsEmptyAfterAWait(t *testing.T) {
	r := newRig(t)
	x := r.newArray(4)
	r.raise(r.a, none, x)
	r.equal("empty before", x.taints.IsEmpty(), false)
	r.ok(r.report(x))
	r.equal("empty after", x.taints.IsEmpty(), true)
}

func TestPartsOfABufferHaveTheirOwnFaults(t *testing.T) {
	r := newRig(t)
	x := r.newArray(8)
	r.raise(r.a, 1, x.view(0, 4, 2))
	r.raise(r.b, 2, x.view(7, 2, -2))
	r.reports("an even element", x.slice(2, 3), code(1))
	r.reports("the last odd elements", x.view(5, 2, 2), code(2))
	r.reports("the first odd elements", x.view(1, 2, 2), nil)
	r.reports("all", x, code(1))

	x.Size = 1
	r.reports("the last byte of an even element", x.slice(3, 4), code(1))
	r.reports("the byte after it", x.slice(4, 5), nil)
}

func TestACallWithAnEmptyOutputCanFault(t *testing.T) {
	r := newRig(t)
	x := r.newArray(4)
	r.raise(r.a, 1, x.slice(0, 0))
	r.reports("the buffer", x, nil)
	r.reports("the output", x.slice(0, 0), code(1))
}

func TestOnlyElementsThatAreOverwrittenLoseAFault(t *testing.T) {
	r := newRig(t)
	x := r.newArray(8)
	r.raise(r.a, 1, x)
	r.compute(r.a, x, x)
	r.reports("updated in place", x, code(1), code(1))
	r.compute(r.b, x.view(0, 4, 2))
	r.reports("half overwritten", x, code(1), code(1))
	r.reports("that half", x.view(0, 4, 2), nil)
	r.compute(r.a, x.view(1, 4, 2))
	r.reports("both halves overwritten", x, nil)
	r.equal("empty", x.taints.IsEmpty(), true)
}

func TestOverwritesCountBeforeTheFaultIsKnown(t *testing.T) {
	r := newRig(t)
	x := r.newArray(200_000) // several windows of the exact test for overlap
	clean, tainted := r.newArray(1), r.newArray(1)
	r.raise(r.a, 1, x)
	r.compute(r.a, x.view(0, 100_000, 2))
	r.compute(r.a, x.view(1, 99_999, 2))
	r.compute(r.b, clean, x.slice(0, 199_999))
	r.compute(r.b, tainted, x)
	r.reports("computed from overwritten elements", clean, nil)
	r.reports("computed from the last element too", tainted, code(1))
}

func TestAnOverwrittenFaultIsReportedOnceAndNotPassedOn(t *testing.T) {
	r := newRig(t)
	x, y := r.newArray(4), r.newArray(4)
	r.raise(r.a, 1, x)
	r.compute(r.b, x)
	r.compute(r.b, y, x)
	r.reports("computed afterwards", y, nil)
	r.equal("Peek", r.tracker.Peek(t.Context(), &x.taints, x.Elements), code(1))
	r.reports("the array", x, code(1), nil)
}

func TestClearTakesOnlyEarlierFaultsOfItsElements(t *testing.T) {
	r := newRig(t)
	x, y := r.newArray(4), r.newArray(4)
	r.raise(r.a, 1, x)
	r.compute(r.a, y, x)
	r.tracker.Clear(&x.taints, x.slice(0, 2).Elements)
	r.reports("the cleared half", x.slice(0, 2), nil)
	r.reports("the other half", x.slice(2, 4), code(1))
	r.tracker.Clear(&x.taints, x.Elements)
	r.reports("computed before", y, code(1))
	r.raise(r.a, 2, x, x)
	r.reports("a later fault", x, code(2))
}

func TestAPoisonedArrayFailsUntilItIsWritten(t *testing.T) {
	r := newRig(t)
	x, y := r.newArray(4), r.newArray(4)
	r.tracker.Poison(&x.taints, x.Elements, code(1))
	r.compute(r.a, y, x)
	r.compute(r.a, x)
	r.reports("written", x, nil)
	r.reports("computed before that", y, code(1), code(1))
}

func TestAnAbandonedFaultIsNotForTheNextWriter(t *testing.T) {
	r := newRig(t)
	kept, reused := r.newArray(4), r.newArray(4)
	for _, x := range []array{kept, reused} {
		r.raise(r.a, 1, x)
		r.equal("the wait", r.cancelWait(x), context.Canceled)
		r.tracker.Abandon(&x.taints, x.Elements)
	}
	r.compute(r.a, reused)
	r.reports("waited for again", kept, code(1))
	r.reports("written again", reused, nil)
}

func TestEachStepOfAGraphHasItsOwnFault(t *testing.T) {
	r := newRig(t)
	x := r.newArray(4)
	first, second := x.slice(0, 1), x.slice(1, 2)
	fromFirst, fromSecond := x.slice(2, 3), x.slice(3, 4)
	r.ok(r.submit(r.a, []code{none, 2}, []faults.Step{
		step(0, first),
		step(1, second),
		step(faults.NoCheck, fromFirst, first),
		step(0, fromSecond, second),
	}))
	r.reports("from the first step", fromFirst, nil)
	r.reports("from the second step", fromSecond, code(2))
}

// model is the faults of each element of one buffer, worked out as each call is made.
type model struct {
	array
	current [12][]code
	ever    []code // all that any element has had
}

// pick returns a random view, and the places of its elements.
func (m *model) pick(rng *rand.Rand) (array, []int) {
	stride := 1 + rng.IntN(3)
	first := rng.IntN(len(m.current))
	n := 1 + rng.IntN((len(m.current)-first+stride-1)/stride)
	var places []int
	for i := range n {
		places = append(places, first+i*stride)
	}
	if rng.IntN(4) == 0 {
		return m.view(places[n-1], n, -stride), places
	}
	return m.view(first, n, stride), places
}

func (m *model) get(places []int) (codes []code) {
	for _, i := range places {
		codes = append(codes, m.current[i]...)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

func (m *model) set(places []int, codes []code) {
	for _, i := range places {
		m.current[i] = codes
	}
	m.ever = append(m.ever, codes...)
}

// A wait must fail if its elements have a fault. Otherwise it may fail only with an overwritten
// fault of the same buffer, and only if no wait has returned that.
func TestRandomCallsAgreeWithAModelOfEachElement(t *testing.T) {
	for seed := range uint64(30) {
		r := newRig(t)
		rng := rand.New(rand.NewPCG(seed, 0))
		var models [3]model
		for i := range models {
			models[i].array = r.newArray(len(models[i].current))
		}
		isReturned := map[code]bool{}
		for i := range code(200) {
			s := []*stream{r.a, r.b}[rng.IntN(2)]
			dst, src := &models[rng.IntN(len(models))], &models[rng.IntN(len(models))]
			out, outPlaces := dst.pick(rng)
			in, inPlaces := src.pick(rng)
			switch rng.IntN(12) {
			case 0:
				r.raise(s, i+1, out, in)
				dst.set(outPlaces, append(src.get(inPlaces), i+1))
			case 1, 2:
				r.raise(s, none, out, in)
				dst.set(outPlaces, src.get(inPlaces))
			case 3, 4:
				r.compute(s, out, in)
				dst.set(outPlaces, src.get(inPlaces))
			case 5, 6, 7, 8:
				r.compute(s, out)
				dst.set(outPlaces, nil)
			case 9:
				r.tracker.Clear(&out.taints, out.Elements)
				dst.set(outPlaces, nil)
			default:
				err, want := r.report(out), dst.get(outPlaces)
				got, _ := errors.AsType[code](err)
				isRight := err == nil && len(want) == 0 || slices.Contains(want, got)
				isOverwritten := slices.Contains(dst.ever, got) && !isReturned[got]
				if !isRight && !isOverwritten {
					t.Fatalf("seed %d, step %d: got %v, but the elements have %v", seed, i, err, want)
				}
				isReturned[got] = true
			}
		}
	}
}
