package check

import (
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/formula"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
)

// binding is what a name holds at one place in the body.
type binding struct {
	value
	partial   bool             // some path to here has not assigned it
	lost      string           // or this is why its array could not be brought here
	needsCopy bool             // which a copy of the array could have been
	born      int              // by the checker's clock, for an array
	formula   *formula.Formula // for an integer that the host could compute
}

// env holds the bindings, and the hazards in using them.
type env struct {
	journal[binding]
	hazards journal[hazards]
}

// envMark is a place that an env can be rolled back to.
type envMark struct{ bindings, hazards int }

func newEnv() env { return env{newJournal[binding](), newJournal[hazards]()} }

func (e *env) mark() envMark { return envMark{len(e.undos), len(e.hazards.undos)} }

func (e *env) rollBack(mark envMark) {
	e.undo(mark.bindings)
	e.hazards.undo(mark.hazards)
}

// path is one way to reach a place where several meet.
type path struct {
	changes map[string]binding // since the paths parted
	hazards map[string]hazards // likewise
	end     *ir.Block          // where its values can be converted to the common types
}

// endPath ends the current path, which parted from the others at mark.
func (c *checker) endPath(mark envMark, paths []path) []path {
	if c.unreachable {
		return paths
	}
	p := path{c.env.since(mark.bindings), c.env.hazards.since(mark.hazards), &ir.Block{}}
	c.block.Add(p.end)
	return append(paths, p)
}

// merge continues from where paths meet. The env is as it was when they parted.
func (c *checker) merge(paths []path) {
	c.unreachable = len(paths) == 0
	changed := map[string]bool{}
	for _, p := range paths {
		for name := range p.changes {
			changed[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		c.env.set(name, c.mergeName(name, paths))
	}
	c.mergeHazards(paths)
}

func (c *checker) mergeName(name string, paths []path) binding {
	values, bindings := make([]value, len(paths)), make([]binding, len(paths))
	for i, p := range paths {
		b, ok := p.changes[name]
		if !ok {
			b, ok = c.env.get(name)
		}
		if !ok || b.partial {
			return binding{partial: true, lost: b.lost, needsCopy: b.needsCopy}
		}
		values[i], bindings[i] = b.value, b
	}
	if len(paths) == 1 {
		return bindings[0]
	}
	if slices.ContainsFunc(values, value.isStatic) {
		return c.mergeStatics(values)
	}
	if slices.ContainsFunc(values, func(v value) bool { return v.shape != nil }) {
		return c.mergeArrays(name, bindings, paths)
	}
	common := join(typesOf(values)...)
	extent := values[0].extent
	for _, v := range values {
		extent = extent.meet(v.extent)
	}
	var merged value
	for i, v := range values {
		v.extent = extent
		// An error about the result should point at a value that gave it its type.
		if saved := c.save(name, c.convert(v, common), paths[i].end); i == 0 || v.valueType == common {
			merged = saved
		}
	}
	merged.traits = commonTraits(values...)
	return binding{value: merged}
}
