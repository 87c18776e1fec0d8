package queue_test

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/gpuelem/gpuelem/internal/queue"
)

func TestAReadWaitsForAWrite(t *testing.T) {
	r := newRig(t)
	var x, y cell
	r.store(r.a, &x, 1)
	r.move(r.b, &y, &x)
	r.finish(r.b, r.a)
	r.equal("what was read", y.value, 1)
}

func TestAWriteWaitsForTheReadsOfEveryStream(t *testing.T) {
	r := newRig(t)
	x := cell{value: 1}
	var y, z cell
	r.move(r.a, &y, &x)
	r.move(r.b, &z, &x)
	r.store(r.set.Main(), &x, 2)
	r.finish(r.set.Main(), r.a, r.b)
	r.equal("what was read", []int{y.value, z.value}, []int{1, 1})
}

func TestAWriteWaitsForAWrite(t *testing.T) {
	r := newRig(t)
	var x cell
	r.store(r.a, &x, 1)
	r.store(r.b, &x, 2)
	r.finish(r.b, r.a)
	r.equal("what is left", x.value, 2)
}

func TestWorkThatNeedNotWaitCostsOnlyItsLaunch(t *testing.T) {
	r := newRig(t)
	var finished, x, y, z cell
	r.ok(r.store(r.a, &finished, 1).Wait(t.Context()))
	calls := r.callsDuring(func() {
		r.move(r.a, &x, &finished)
		r.move(r.b, &z, &finished)
		r.move(r.a, &y, &x)
		r.store(r.a, &x, 2)
	})
	r.equal("calls", calls, map[string]int{"Launch": 4})
}

func TestOneEventCoversAllEarlierWork(t *testing.T) {
	r := newRig(t)
	var x, y, z cell
	r.store(r.a, &x, 1)
	r.store(r.a, &y, 2)
	calls := r.callsDuring(func() {
		r.move(r.b, &z, &x)
		r.move(r.b, &z, &y)
	})
	r.equal("calls", calls, map[string]int{"NewEvent": 1, "Signal": 1, "Await": 1, "Launch": 2})
	r.finish(r.b)
	r.equal("what was read", z.value, 2)
}

func TestLinkedMemoryIsOrderedAsOne(t *testing.T) {
	r := newRig(t)
	var x, y cell
	var alias queue.History
	r.set.Link(&x.History, &alias)
	r.launch(r.a, func() { x.value = 1 }, alias.Writing())
	r.move(r.b, &y, &x)
	r.launch(r.a, func() { x.value = 2 }, alias.Writing())
	r.finish(r.a, r.b)
	r.equal("what was read before the second write", y.value, 1)

	r.ok(r.set.Wait(t.Context()))
	r.set.Unlink(&alias)
	r.store(r.a, &x, 3)
	r.equal("the alias is free of work once unlinked", alias.IsReadyFor(r.b), true)
}

func TestAStreamCanBeMadeToWaitForAMark(t *testing.T) {
	r := newRig(t)
	var x cell
	r.ok(r.b.WaitOn(r.store(r.a, &x, 1)))
	r.finish(r.b)
	r.equal("the earlier work's result", x.value, 1)
}

func TestDrainWaitsForReadersAndTheWriter(t *testing.T) {
	r := newRig(t)
	var x, y, z cell
	r.store(r.a, &x, 1)
	r.move(r.b, &y, &x)
	r.store(r.a, &z, 2)
	r.equal("ready while another stream reads it", x.IsReadyFor(r.a), false)
	r.equal("ready for the stream that writes it", z.IsReadyFor(r.a), true)
	r.ok(r.set.Drain(&x.History))
	r.ok(r.set.Drain(&z.History))
	r.equal("results", []int{y.value, z.value}, []int{1, 2})
	r.equal("ready once drained", x.IsReadyFor(r.a), true)
}

// observer is a function that is told of submissions.
type observer func()

func (o observer) OnSubmit(queue.Mark) { o() }

func TestRacingWorkTakesEffectInTheOrderThatIsObserved(t *testing.T) {
	r := newRig(t)
	var x, y queue.History
	var observed, ran []int
	var racers sync.WaitGroup
	for i, s := range []*queue.Stream{r.a, r.a, r.b, r.set.Main()} {
		uses := []queue.Use{x.Writing(), y.Reading()}
		if i%2 == 1 {
			uses = []queue.Use{y.Writing(), x.Writing()}
		}
		ops := r.ops(func() { ran = append(ran, i) })
		racers.Go(func() {
			for range 200 {
				_, err := s.SubmitObserved(observer(func() { observed = append(observed, i) }), ops, uses)
				r.equal("error", err, nil)
			}
		})
	}
	racers.Wait()
	r.ok(r.set.Wait(t.Context()))
	r.equal("launches", len(ran), 800)
	r.equal("order", ran, observed)
}

// Whatever the streams, and whenever they run or are replaced, the results are those of one stream.
func TestRandomWorkAgreesWithRunningInOrder(t *testing.T) {
	for seed := range uint64(20) {
		r := newRig(t)
		rng := rand.New(rand.NewPCG(seed, 0))
		streams := []*queue.Stream{r.a, r.b, r.newStream(), r.newStream()}
		var cells [6]cell
		var model [len(cells)]int
		for step := range 300 {
			which := rng.IntN(len(streams))
			s := streams[which]
			i, j := rng.IntN(len(cells)), rng.IntN(len(cells))
			dst, src := &cells[i], &cells[j]
			switch rng.IntN(16) {
			case 0:
				r.finish(s)
				r.ok(r.set.Poll())
			case 1:
				r.ok(r.set.Release(s))
				if rng.IntN(2) == 0 {
					r.ok(r.set.Trim())
				}
				streams[which] = r.newStream()
			case 2, 3:
				r.ok(r.set.LastWrite(&dst.History).Wait(t.Context()))
				if dst.value != model[i] {
					t.Fatalf("seed %d, step %d: cell %d is %d, want %d", seed, step, i, dst.value, model[i])
				}
			case 4, 5:
				r.store(s, dst, step)
				model[i] = step
			default:
				r.launch(s, func() { dst.value = 31*dst.value + src.value + step }, src.Reading(), dst.Writing())
				model[i] = 31*model[i] + model[j] + step
			}
		}
	}
}
