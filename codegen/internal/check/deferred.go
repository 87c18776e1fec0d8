package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// After old = x; x = x - 1, NumPy's old still has the old elements. Here they are in the memory of the
// output x, so the store waits until the rest of its block has read them. Meanwhile x is a lazy array.

// deferred is an assignment to all of an output that is yet to be stored.
type deferred struct {
	name    *syntax.Name
	binding                // what the name gives meanwhile
	rebinds bool           // it is not an update, so the views that were taken before must not see it
	rest    *[]syntax.Stmt // those to come in its block
	loop    *loopState
	needed  int // the old elements are read at this place in the text, or later
}

func (c *checker) deferredTo(name string) *deferred {
	if i := slices.IndexFunc(c.deferrals, func(d *deferred) bool { return d.name.Text == name }); i >= 0 {
		return c.deferrals[i]
	}
	return nil
}

func (c *checker) forget(d *deferred) {
	c.deferrals = slices.DeleteFunc(c.deferrals, func(other *deferred) bool { return other == d })
}

// assignOutput gives all of an output array a value.
func (c *checker) assignOutput(name *syntax.Name, v value, rebinds bool) {
	s := c.arrays[name.Text]
	if !s.writable {
		panic(assignsInput(name, name.Text))
	}
	if earlier := c.deferredTo(name.Text); earlier != nil {
		rebinds = rebinds || earlier.rebinds
		c.forget(earlier)
	}
	d := &deferred{name: name, rebinds: rebinds, rest: c.rest, loop: c.loop}
	if !c.isWaitedFor(d) || !rebinds && slices.ContainsFunc(c.viewsOf(s), c.isUsedLater) {
		c.storeOutput(d, v)
		return
	}
	d.value, d.born = c.materialize(c.asIfStored(v, s)), c.tick()
	c.deferrals = append(c.deferrals, d)
}

// asIfStored returns what a storage would hold once v was assigned to all of it.
func (c *checker) asIfStored(v value, s *storage) value {
	fitted := c.fit(s.Shape, v)
	x := c.storable(v, s)
	stored := value{valueType: valueType{DType: s.Var.DType}, at: v.at, expr: x, shape: fitted, extent: array}
	if stored.known() {
		stored = c.load(c.cast(stored, stored.DType), valueType{DType: s.DType}, s.rounds)
	}
	if s.guess != nil {
		s.guess.used = true
	}
	stored.valueType, stored.mayBeUniform = s.valueType, v.mayBeUniform
	return stored
}

func (c *checker) storeOutput(d *deferred, v value) {
	s := c.arrays[d.name.Text]
	c.write(c.whole(s), v)
	if d.rebinds {
		for _, view := range c.viewsOf(s) {
			c.addHazards(view, hazard{cause: reassigned, other: d.name.Text})
		}
	}
}

// viewsOf returns the locals that are views of an output, and may be used again.
func (c *checker) viewsOf(s *storage) (names []string) {
	for _, name := range c.arrayNames {
		if b := c.env.bindings[name]; b.view != nil && b.view.storage == s && c.isUsedLater(name) {
			names = append(names, name)
		}
	}
	return names
}

// isWaitedFor reports whether the rest of a store's block needs the elements that it would replace.
func (c *checker) isWaitedFor(d *deferred) bool {
	rest, s := *d.rest, c.arrays[d.name.Text]
	if len(rest) == 0 {
		return false
	}
	if d.needed >= rest[0].Pos().Start {
		return true
	}
	for _, name := range c.arrayNames {
		if c.uses.named(name).last < rest[0].Pos().Start || !slices.Contains(reads(c.env.bindings[name].expr), s) {
			continue
		}
		if at, isRead := nextRead(name, rest); isRead {
			d.needed = at
			return true
		}
	}
	return slices.ContainsFunc(c.deferrals, func(earlier *deferred) bool {
		return earlier != d && (d.born == 0 || earlier.born < d.born) && slices.Contains(reads(earlier.expr), s)
	})
}

// nextRead finds where some statements first read a name, unless they assign it before that.
func nextRead(name string, stmts []syntax.Stmt) (at int, found bool) {
	for i, stmt := range stmts {
		isRead, isAssigned := false, false
		syntax.Visitor{
			Read:  func(n *syntax.Name, _ *syntax.Assign) { isRead = isRead || n.Text == name },
			Write: func(n *syntax.Name) { isAssigned = isAssigned || n.Text == name },
		}.Walk(stmts[i : i+1])
		if _, always := stmt.(*syntax.Assign); isRead || isAssigned && always {
			return stmt.Pos().Start, isRead
		}
	}
	return 0, false
}

// storeDeferred makes the stores that are due.
func (c *checker) storeDeferred(isDue func(*deferred) bool) {
	for _, d := range slices.Clone(c.deferrals) {
		if isDue(d) {
			c.forget(d)
			c.checkFresh(reading{d.name, d.binding})
			c.storeOutput(d, d.value)
		}
	}
}

// storeBefore makes those that cannot wait past a statement, because it writes to their outputs.
func (c *checker) storeBefore(stmt syntax.Stmt) {
	if len(c.deferrals) == 0 {
		return
	}
	s, _ := stmt.(*syntax.Assign)
	written := map[string]bool{}
	note := func(name *syntax.Name) { written[name.Text] = true }
	syntax.Visitor{Write: note, Update: note}.Walk([]syntax.Stmt{stmt})
	c.storeDeferred(func(d *deferred) bool {
		isReplaced := s != nil && len(s.Targets) == 1 && s.Places[0] == nil
		return written[d.name.Text] && !isReplaced
	})
}

// storeAfter makes those of the current block that nothing waits for any more.
func (c *checker) storeAfter() {
	if c.unreachable {
		for _, d := range slices.Clone(c.deferrals) {
			if d.rest == c.rest {
				c.arrays[d.name.Text].written = c.tick() // by storeOnLeaving
				c.forget(d)
			}
		}
		return
	}
	c.storeDeferred(func(d *deferred) bool { return d.rest == c.rest && !c.isWaitedFor(d) })
}

// storeOnLeaving makes those that are due, on a path that leaves an iteration or the body. On the others they wait.
func (c *checker) storeOnLeaving(isDue func(*deferred) bool) {
	waiting := slices.Clone(c.deferrals)
	written := make([]int, len(waiting))
	for i, d := range waiting {
		written[i] = c.arrays[d.name.Text].written
	}
	c.storeDeferred(isDue)
	c.deferrals = waiting
	for i, d := range waiting {
		c.arrays[d.name.Text].written = written[i]
	}
}

func viewOfReassigned(name *syntax.Name, output string) syntax.Problem {
	return syntax.Problemf(name.Span, "%q is a view of %q, which has been assigned since", name.Text, output).
		Hintf("to keep the old elements, use .copy(); to see the new ones, assign to %s[:]", output)
}
