package cpu

import (
	"testing"
	"time"
)

func TestStackPool(t *testing.T) {
	p := newStackPool(96)
	get := func(count int) stackSet {
		set, err := p.get(count)
		if err != nil {
			t.Error(err)
		}
		return set
	}
	first := get(64)
	p.put(first)
	if again := get(32); again.address() != first.address() {
		t.Error("idle stacks were not reused")
	}

	// This must wait for the first set, and then unmap it to make room.
	larger := make(chan stackSet)
	go func() { larger <- get(96) }()
	select {
	case <-larger:
		t.Fatal("the pool went over its limit")
	case <-time.After(20 * time.Millisecond):
	}
	p.put(first)
	p.put(<-larger)
	if err := p.unmapIdle(); err != nil || p.room != 96 {
		t.Errorf("room for %d stacks (%v), want 96", p.room, err)
	}
}

func TestCloseReleasesStacks(t *testing.T) {
	t.Run("launch", func(t *testing.T) {
		r := newRig(t, false)
		r.check(t, r.load(t, collectives, "flip"), "flip", 4, 64)
	})
	if mapped := maxStacks - stacks.room; mapped != 0 {
		t.Errorf("%d stacks are still mapped", mapped)
	}
}
