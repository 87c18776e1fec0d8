package check

import (
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
)

// This file gives memory to a gufunc's large arrays. Each assignment to a name gets memory of its own, as
// in NumPy, so a view of the old elements stays right. Package stages then removes the stores that do not pay.

// Storage says which of a gufunc's arrays get memory.
type Storage uint8

// The ways to lower a gufunc.
const (
	// Lazy keeps only small arrays. Any other is computed where it is used, so the body needs no scratch memory.
	Lazy Storage = iota
	// Stored also keeps each name, reduction and scan whose shape the host knows.
	Stored
	// ForStages is Stored, but that a body with large arrays leaves it to its stages to zero the outputs.
	ForStages
)

// maxThreadElements is the most that a statement may have for one thread to be the best way to run it.
const maxThreadElements = 64

// IsLarge reports whether an array of some shape may be worth several threads.
func IsLarge(sizes []ir.Affine) bool { return shape(sizes).isLarge() }

func (s shape) isLarge() bool { return !s.hasAtMost(maxThreadElements) }

// isUniform reports whether the host knows the shape.
func (s shape) isUniform() bool {
	return !slices.ContainsFunc(s, func(size ir.Affine) bool { return !size.Uniform() })
}

// isStored reports whether an array of this shape gets scratch memory.
func (c *checker) isStored(s shape) bool {
	return c.Storage != Lazy && s != nil && (c.storesAll || !s.isSmall()) && s.isUniform()
}

// hasMemory reports whether it gets that, or is kept by a thread.
func (c *checker) hasMemory(s shape) bool { return s.isSmall() || c.isStored(s) }

// storedIfComputed is for an array whose elements may each be picked many times, as by a window.
func (c *checker) storedIfComputed(v value) value {
	if _, isLeaf := v.expr.(*element); isLeaf || !c.isStored(v.shape) || !hasLeaves(v.expr) || len(c.scopes) > 0 {
		return v
	}
	stored := c.copied(v)
	stored.sources = v.sources
	return stored
}

// storeAs gives a name new memory with v's elements. It takes over that of a copy which the statement has just made.
func (c *checker) storeAs(name string, v value) value {
	s := c.copies[v.expr]
	if s == nil || !shape(s.Shape).equal(v.shape) {
		return c.storeIn(newLocal(name, v), v, c.block)
	}
	delete(c.copies, v.expr)
	s.Var.Name, s.writable = name, true
	return c.wholeAs(s, v)
}

// storeBounded stores an array whose shape depends on a counter or on the data.
// Its memory is for the largest that it can be.
func (c *checker) storeBounded(name string, v value) (_ value, ok bool) {
	if !c.storesAll || v.shape.isUniform() {
		return v, false
	}
	largest := slices.Clone(v.shape)
	for axis, size := range v.shape {
		if largest[axis], ok = c.prover.UpperBound(size); !ok {
			return v, false
		}
		largest[axis] = c.prover.Max(largest[axis], zero)
	}
	part := &view{newLocal(name, value{valueType: v.valueType, shape: largest}), slices.Clone[[]ir.Affine]}
	v.expr = c.convert(v, v.valueType).expr
	c.guarded(func() { c.fill(part, v.shape, v) })
	held := c.viewed(part, v.shape)
	held.traits, held.at = v.traits, v.at
	return held, true
}

// outlivesItsOutput reports whether a name that is given a view of an output is better a copy. Assigning
// the output then leaves it as it is, and nothing changes the elements that the two would share.
func (c *checker) outlivesItsOutput(name string, v *view) bool {
	return !v.isLocal() && v.writable && !c.uses.named(name).changed && !c.uses.named(v.Var.Name).changed
}

// storeIn gives a local v's elements at the end of a block, and returns it.
func (c *checker) storeIn(s *storage, v value, in *ir.Block) value {
	if v.view == nil || v.view.storage != s || v.view.index != nil {
		outer := c.block
		if !c.isStored(s.Shape) {
			s.rebound = c.tick()
		}
		v.expr = c.convert(v, v.valueType).expr
		c.block = in
		c.fill(&view{storage: s}, v.shape, v)
		c.block = outer
	}
	return c.wholeAs(s, v)
}

// wholeAs returns all of a local that holds v.
func (c *checker) wholeAs(s *storage, v value) value {
	held := c.whole(s)
	held.traits, held.at = v.traits, v.at
	return held
}

// mergeStored is mergeArrays for a shape that is stored. Hazards tell if a name that was a view is then missed.
func (c *checker) mergeStored(name string, s shape, values []value, paths []path) binding {
	common := value{valueType: join(typesOf(values)...), shape: s}
	memory := newLocal(name, common)
	var merged value
	for i, v := range values {
		v = c.convert(v, common.valueType)
		v.shape = s
		merged = c.storeIn(memory, v, paths[i].end)
	}
	merged.traits = commonTraits(values...)
	return binding{value: merged, born: c.tick()}
}

// copyCarriedViews lets a loop's names take their next values together, as they may be views of one another.
func (c *checker) copyCarriedViews(names []string, start []carriedType) {
	for i, name := range names {
		b, _ := c.env.get(name)
		isEarlier := func(t carriedType) bool { return t.memory != nil && slices.Contains(reads(b.expr), t.memory) }
		if start[i].memory != nil && !b.partial && b.shape != nil && slices.ContainsFunc(start[:i], isEarlier) {
			b.value = c.copied(b.value)
			c.env.set(name, b)
		}
	}
}

// notePlaces says that a block's statements from some index on come from a statement of the body.
func (c *checker) notePlaces(first int, at syntax.Span) {
	if c.Storage == Lazy {
		return
	}
	for _, stmt := range c.block.Stmts[min(first, len(c.block.Stmts)):] {
		c.program.Places[stmt] = at
	}
}

// Lowerings are the ways to run a gufunc that has large arrays.
type Lowerings struct {
	Stored  *Program // for stages; nil if the body has only small arrays, or only Lazy can lower it
	Lazy    *Program // nil if the body needs memory, or is far longer without it
	Options Options  // that Stored was checked with
}

// lazyGrowth is how many times as many elements a lazy body may spell out as the stored one does.
const lazyGrowth = 8

// CheckGufunc is [Kernel.Check] for both ways to lower a gufunc. Their faults have different numbers,
// and Lazy's list starts with Stored's.
func (k *Kernel) CheckGufunc(operands []Operand, options Options) (Lowerings, error) {
	return lowerBothWays(options, func(options Options) (*Program, error) { return k.Check(operands, options) }, true)
}

// lowerBothWays stops at the first that succeeds, unless it needs both.
func lowerBothWays(options Options, lower func(Options) (*Program, error), needsBoth bool) (ways Lowerings, err error) {
	ways.Options = options
	ways.Options.Storage = ForStages
	ways.Stored, err = lower(ways.Options)
	switch {
	case err == nil && (!needsBoth || !ways.Stored.HasLargeArrays):
		return Lowerings{Lazy: ways.Stored}, nil
	case err == nil:
		ways.Lazy, _ = lower(options.After(ways.Stored))
		return ways, nil
	}
	ways.Lazy, _ = lower(options)
	if ways.Lazy != nil {
		return ways, nil
	}
	ways.Options.storesAll = true
	if ways.Stored, err = lower(ways.Options); err != nil {
		return Lowerings{}, err
	}
	return ways, nil
}

// expansionLimit is the most elements that the body may spell out.
func (c *checker) expansionLimit() int {
	if c.after == nil || c.Storage != Lazy {
		return maxExpanded
	}
	return min(maxExpanded, lazyGrowth*(c.after.expanded+maxThreadElements))
}
