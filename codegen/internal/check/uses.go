package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// uses is how a body uses its names, going by the order of its text.
type uses struct {
	byName map[string]*use
	order  []*use // by first use, and without the names of functions
	source syntax.Source

	changesAny bool // some name is changed
}

type use struct {
	first             *syntax.Name
	last              int // where in the body it is last named, or its function is called
	read, written     bool
	readFirst         bool // it is read before any assignment
	readLast          bool // it is read after the last assignment
	readNextIteration bool // another statement reads it in the loop that last assigns it
	counter           bool // a loop's header assigns it
	escapes           bool // it is read outside the loops that count with it
	updated           bool // a part of it is assigned
	changed           bool // that, or it is the target of += or the like
	counting          int  // how many of the loops around count with it

	readInLoop *syntax.For // the last outermost loop in which another statement read it
}

// discard is the name that takes a result that is not wanted.
const discard = "_"

func findUses(body syntax.Body) uses {
	u := uses{byName: map[string]*use{}, source: body.Source}
	u.add(body.Stmts)
	for _, call := range body.Inlined {
		u.add(call.Body)
	}
	u.order = slices.DeleteFunc(u.order, func(use *use) bool { return use.first.Text != syntax.AsWritten(use.first.Text) })
	return u
}

func (u *uses) add(stmts []syntax.Stmt) {
	var outermost *syntax.For
	syntax.Visitor{
		Read: func(name *syntax.Name, in *syntax.Assign) {
			use := u.of(name)
			use.readFirst = use.readFirst || !use.written
			use.read, use.readLast = true, true
			use.escapes = use.escapes || use.counting == 0
			if in == nil || len(in.Targets) > 1 || in.Targets[0].Text != name.Text {
				use.readInLoop = outermost
			}
		},
		Write: func(name *syntax.Name) {
			use := u.of(name)
			use.written, use.readLast = true, false
			use.readNextIteration = outermost != nil && use.readInLoop == outermost
		},
		Update: func(name *syntax.Name) {
			use := u.of(name)
			use.written, use.updated = true, true
			use.changed, u.changesAny = true, true
		},
		Assign: func(s *syntax.Assign) {
			if s.Updates {
				u.of(s.Targets[0]).changed, u.changesAny = true, true
			}
		},
		Loop: func(loop *syntax.For, visit func()) {
			if outermost == nil {
				outermost = loop
				defer func() { outermost = nil }()
			}
			for _, name := range counters(loop) {
				use := u.of(name)
				use.counter, use.escapes = true, use.escapes || use.counting > 0
				use.counting++
			}
			visit()
			for _, name := range counters(loop) {
				u.of(name).counting--
			}
		},
	}.Walk(stmts)
}

func counters(loop *syntax.For) []*syntax.Name {
	switch {
	case loop.Counter != nil:
		return []*syntax.Name{loop.Counter}
	case loop.Init != nil:
		return loop.Init.Targets
	}
	return nil
}

func (u *uses) of(name *syntax.Name) *use {
	if u.byName[name.Text] == nil {
		u.byName[name.Text] = &use{first: name}
		u.order = append(u.order, u.byName[name.Text])
	}
	use := u.byName[name.Text]
	use.last = max(use.last, u.source.Outermost(name.Span).Start)
	return use
}

// named returns how a name is used, which is not at all if the body lacks it.
func (u *uses) named(name string) use {
	if found := u.byName[name]; found != nil {
		return *found
	}
	return use{}
}

// results returns the names that a body with no signature computes for its caller.
func (u *uses) results() []*use {
	var unread, carried []*use
	inPlace := false
	for _, use := range u.order {
		switch {
		case use.readFirst:
			inPlace = inPlace || use.written
		case use.readLast || use.counter || use.first.Text == discard:
		case use.readNextIteration:
			carried = append(carried, use)
		default:
			unread = append(unread, use)
		}
	}
	if unread == nil && !inPlace {
		return carried
	}
	return unread
}
