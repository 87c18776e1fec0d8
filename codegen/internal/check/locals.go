package check

import (
	"math/big"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/prove"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// This file has the names that hold arrays. A small array of a fixed shape is kept in a thread's
// own memory. Any other is a view, is stored (see stored.go), or is lazy: it is computed where it is used.

// maxLocal is the most elements that are kept.
const maxLocal = 256

const notKeptHint = "an array is kept only if the sizes and the scalar operands bound its shape, " +
	"and that is the same on every path; make it a slice of such an array"

// IsSmall reports whether a thread can keep an array of some shape.
func IsSmall(sizes []ir.Affine) bool { return shape(sizes).isSmall() }

func (s shape) isSmall() bool { return s.hasAtMost(maxLocal) }

// hasAtMost reports whether the shape is fixed, with no more than some elements.
func (s shape) hasAtMost(elements int64) bool {
	size := int64(1)
	for _, n := range s {
		if !n.IsConst() || n.Const > elements || size*n.Const > elements {
			return false
		}
		size *= max(n.Const, 0)
	}
	return true
}

type localKey struct {
	name, shape string
	valueType
}

func (c *checker) tick() int {
	c.clock++
	return c.clock
}

func newLocal(name string, v value) *storage {
	array := &ir.Array{Var: &ir.Var{Typed: typed(v.DType), Name: name, Array: true}, Shape: v.shape, Arg: -1}
	return &storage{Array: array, valueType: v.valueType, writable: true}
}

// copied computes an array now.
func (c *checker) copied(v value) value {
	kept := c.asCopy(c.inNewLocal("t", v), v.at)
	kept.traits = v.traits
	return kept
}

func (c *checker) inNewLocal(name string, v value) *storage {
	s := newLocal(name, v)
	c.guarded(func() { c.fill(&view{storage: s}, v.shape, v) })
	return s
}

// asCopy is finished for a local whose memory a name may take over.
func (c *checker) asCopy(s *storage, at syntax.Span) value {
	kept := c.finished(s, at)
	if c.isStored(s.Shape) {
		c.copies[kept.expr] = s
	}
	return kept
}

// finished returns the elements of a storage that nothing else can write to.
func (c *checker) finished(s *storage, at syntax.Span) value {
	s.writable = false
	v := c.whole(s)
	v.view, v.at = nil, at
	return v
}

// saveArray is save for a small array.
func (c *checker) saveArray(name string, v value, in *ir.Block) value {
	key := localKey{name, prove.Key(v.shape...), v.valueType}
	if c.locals[key] == nil {
		c.locals[key] = newLocal(name, v)
	}
	return c.storeIn(c.locals[key], v, in)
}

// canKeep reports whether a name can hold a copy of v, with nothing to tell that from v itself.
func (c *checker) canKeep(name string, v value) bool {
	switch {
	case !v.shape.isSmall():
		return false
	case v.view == nil || v.view.Var.Name == name:
		return true
	}
	if !v.view.writable {
		return !c.uses.named(name).updated
	}
	return v.view.isLocal() && !c.uses.named(name).changed && !c.uses.named(v.view.Var.Name).changed
}

func (c *checker) bindArray(name string, v value) {
	switch {
	case c.isStored(v.shape) && (v.view == nil || c.outlivesItsOutput(name, v.view)):
		v = c.storeAs(name, v)
	case !c.isStored(v.shape) && c.canKeep(name, v) && (v.view == nil || v.view.isLocal()):
		v = c.save(name, v, c.block)
	case v.view == nil:
		v = c.keptOrLazy(name, v)
	case v.view.isLocal() && c.isStored(v.view.Shape):
		v.view.isShared = true
	}
	if !c.isArrayName[name] {
		c.arrayNames, c.isArrayName[name] = append(c.arrayNames, name), true
	}
	c.env.set(name, binding{value: v, born: c.tick()})
}

// keptOrLazy is for an array whose shape gives it no memory of its own.
func (c *checker) keptOrLazy(name string, v value) value {
	if kept, ok := c.storeBounded(name, v); ok {
		return kept
	}
	return c.lazy(v)
}

// reading is a use of a name that holds an array.
type reading struct {
	name *syntax.Name
	binding
}

// readArray returns the array that a name holds.
func (c *checker) readArray(name *syntax.Name, b binding) value {
	c.checkFresh(reading{name, b})
	if c.loop != nil {
		c.readings = append(c.readings, reading{name, b})
	}
	if b.view != nil {
		v := c.viewed(b.view, b.shape) // whose type may have widened
		v.mayBeNumber, v.zeroIfSo = b.mayBeNumber, b.zeroIfSo
		return v
	}
	return b.value
}

// checkFresh refuses an array that would no longer be what it was when it was assigned.
func (c *checker) checkFresh(r reading) {
	if r.isStaleView(r.name.Text) {
		panic(syntax.Problemf(r.name.Span, "%q is a view of %q, which has been assigned since", r.name.Text, r.view.Var.Name))
	}
	for _, s := range reads(r.expr) {
		if r.view == nil && s.written > r.born {
			panic(syntax.Problemf(r.name.Span, "%q comes from %q, which has changed since", r.name.Text, s.Var.Name).
				Hintf(notKeptHint))
		}
	}
}

// mergeArrays is mergeName where the name holds an array on some path.
func (c *checker) mergeArrays(name string, bindings []binding, paths []path) binding {
	var s shape
	small, born := true, c.clock
	values := make([]value, len(bindings))
	for i, b := range bindings {
		if s != nil && b.shape != nil && !c.keepsShape(name, s, b.shape, b.at) {
			return binding{partial: true, lost: "its shape depends on the path"}
		}
		if b.isStaleView(name) {
			return lostAlias("the array that it is a view of may have been assigned")
		}
		values[i] = b.value
		if b.shape != nil {
			small = small && c.canKeep(name, b.value)
		}
		// A shape that is stored wins over a small one that the host finds equal, so that the name has memory.
		if b.shape != nil && (!c.isStored(s) || c.isStored(b.shape)) {
			s = b.shape
		}
	}
	if c.isStored(s) {
		return c.mergeStored(name, s, values, paths)
	}
	common := join(typesOf(values)...)
	merged, which := value{valueType: common, shape: s, extent: array}, &ir.Var{Typed: typed(dtype.Int32), Name: "path"}
	for i, b := range bindings {
		v := c.convert(b.value, common)
		v.shape = s
		if small {
			merged = c.save(name, v, paths[i].end)
			continue
		}
		if b.shape != nil && b.view == nil {
			born = min(born, b.born)
		}
		outer, number := c.block, constant(intConst(big.NewInt(int64(i)), v.at), which.DType)
		c.block = paths[i].end
		c.block.Add(&ir.Assign{Var: which, X: number})
		if x := c.snapshot(v.expr); i == 0 {
			merged.expr, merged.at = x, v.at
		} else {
			cond := ir.Call("equal", which, number)
			merged.expr = &ir.Select{Typed: typed(common.DType), Cond: cond, Then: x, Else: merged.expr}
		}
		c.block = outer
	}
	merged.traits = commonTraits(values...)
	return binding{value: merged, born: born}
}

// areAlike reports whether one size can stand for another.
func (c *checker) areAlike(a, b ir.Affine) bool {
	return a.Equal(b) || a.IsConst() == b.IsConst() && isAtMostOne(a) == isAtMostOne(b) && c.prover.Equal(a, b)
}

// list checks [a, b, c], whose items are numbers or small arrays of one shape.
func (c *checker) list(e *syntax.List) value {
	if !c.Gufunc || e.Tuple {
		panic(syntax.Problemf(e.Span, "this is several values, where one is needed").
			Hintf("in a kernel with core dimensions, [a, b] is an array; to assign several names, leave the brackets out"))
	}
	items := c.exprs(e.Items)
	v := value{valueType: join(typesOf(items)...), shape: shape{ir.Fixed(int64(len(items)))}}
	v.Weak = v.Weak && c.isGuessing()
	if len(items) > 0 {
		v.shape = append(v.shape, items[0].shape...)
	}
	if len(items) == 0 || !v.shape.isSmall() || len(v.shape) > maxRank {
		panic(syntax.Problemf(e.Span, "a list must have a fixed shape of 1 to %d elements", maxLocal).
			Hintf("join larger arrays with stack((a, b))"))
	}
	s := newLocal("list", v)
	for i, item := range items {
		if !item.shape.equal(items[0].shape) {
			panic(syntax.Problemf(item.at, "the items of a list must have one shape"))
		}
		part := &view{s, func(index []ir.Affine) []ir.Affine {
			return slices.Insert(slices.Clone(index), 0, ir.Fixed(int64(i)))
		}}
		c.guarded(func() { c.fill(part, item.shape, c.convert(item, v.valueType)) })
	}
	return c.finished(s, e.Span)
}
