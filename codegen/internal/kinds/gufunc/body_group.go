package gufunc

import (
	"fmt"
	"strings"

	"github.com/gpuelem/gpuelem/codegen/internal/emit"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
)

// groupBody is the [emit.Strategy] of a group of threads that share a core. They share out the iterations
// of each parallel nest. Outside the nests they all compute the same values, and their leader stores.
type groupBody struct {
	threadBody
	group  group             // that runs the statement being written
	shared map[*ir.Fold]bool // the folds whose terms are being shared out
}

// group is some threads that run a statement together. The zero group is one thread.
type group struct {
	name    string // in C
	isSplit bool   // it has several blocks, whose only barrier is the end of a stage
}

func newGroupBody(thread threadBody) *groupBody {
	return &groupBody{thread, group{"group", thread.variant.Split}, map[*ir.Fold]bool{}}
}

func (b *groupBody) Params() []string { return []string{"const CoreGroup& group"} }

// MayReturn is true of a split reduction, which ends its stage.
func (b *groupBody) MayReturn(block *ir.Block) bool {
	return b.variant.Split && ir.Contains[*ir.Feed](block)
}

// Passed has the group, if that is no more than its number of threads.
func (b *groupBody) Passed() []emit.Passed {
	if b.variant.Split {
		return nil
	}
	return []emit.Passed{{
		Param: "u32 group_threads", Arg: "group.threads", Declaration: "const CoreGroup group = {group_threads};",
	}}
}

func (b *groupBody) Intercept(stmts []ir.Stmt) int {
	if b.group == (group{}) {
		return b.threadBody.Intercept(stmts)
	}
	switch s := stmts[0].(type) {
	case *ir.Range:
		if nest := b.loops.Nests[s]; nest != nil {
			b.parallelNest(nest)
		} else {
			b.plainLoop(s)
		}
		return 1
	case *ir.Store:
		if s.Array.Arg >= 0 { // each thread has local arrays of its own
			return b.stores(s, stmts)
		}
	case *ir.Feed:
		if b.shared[s.Fold] {
			b.Feed(s, b.group.name+".is_leader()")
			return 1
		}
	}
	return 0
}

// as has another group run what write writes.
func (b *groupBody) as(g group, write func()) {
	outer := b.group
	b.group = g
	write()
	b.group = outer
}

// stores writes the first of some statements, and any stores after it that can have the same branch.
// That compiles several times as fast as a branch for each.
func (b *groupBody) stores(first *ir.Store, stmts []ir.Stmt) int {
	isLeader := b.isLeader(first)
	n := 0
	for ; n < len(stmts); n++ {
		s, isStore := stmts[n].(*ir.Store)
		if !isStore || s.Array.Arg < 0 || b.loops.ReadByAll[s.Array] || b.isLeader(s) != isLeader {
			break
		}
	}
	if n <= 1 {
		b.betweenBarriers(b.loops.ReadByAll[first.Array], func() { b.Store(first, isLeader) })
		return 1
	}
	b.as(group{}, func() {
		b.Braces("if ("+isLeader+")", func() { b.Block(&ir.Block{Stmts: stmts[:n]}) })
	})
	return n
}

// isLeader spells the condition for being the thread that makes a store.
func (b *groupBody) isLeader(s *ir.Store) string {
	if b.group.isSplit {
		return fmt.Sprint(b.group.name, ".is_leader() && group.stage == ", b.loops.Stages.Of[s])
	}
	return b.group.name + ".is_leader()"
}

// betweenBarriers has the group wait before and after some code, if that may touch what others of it do.
func (b *groupBody) betweenBarriers(hasHazard bool, write func()) {
	if !hasHazard || b.group.isSplit {
		write()
		return
	}
	b.LineOnce(b.group.name + ".sync();")
	write()
	b.LineOnce(b.group.name + ".sync();")
}

func (b *groupBody) parallelNest(nest *loops.ParallelNest) {
	hasHazard := false
	ir.Accesses(nest.Loops[0], func(a *ir.Access, _ bool) { hasHazard = hasHazard || b.loops.Hazards[a.Array] })
	write := b.nestInBlock
	switch {
	case b.group.isSplit && b.variant.ByBlocks&nest.Bit != 0:
		write = b.nestByBlocks
	case b.group.isSplit:
		write = b.nestInStage
	}
	b.betweenBarriers(hasHazard, func() {
		b.Diverged(func() { write(nest) })
	})
}

// reduction returns any that a nest completes. A nest inside another of the same fold does not.
func (b *groupBody) reduction(nest *loops.ParallelNest) *ir.Fold {
	if fold := nest.Loops[0].Fold; !b.shared[fold] {
		return fold
	}
	return nil
}

// nestInBlock is for a warp or a block.
func (b *groupBody) nestInBlock(nest *loops.ParallelNest) {
	b.shareOut(nest)
	switch fold := b.reduction(nest); {
	case fold == nil:
	case b.isLong():
		b.Line("%s = outlined_all_reduce(%s.threads, %[1]s);", b.Accumulator(fold), b.group.name)
	default:
		b.Line("%s.all_reduce(%s);", b.group.name, b.Accumulator(fold))
	}
}

// nestInStage is for several blocks. A reduction ends its stage, and each later one combines the blocks' partials.
func (b *groupBody) nestInStage(nest *loops.ParallelNest) {
	stage := b.loops.Stages.Of[nest.Loops[0]]
	inStage := fmt.Sprintf("if (group.stage == %d)", stage)
	fold := b.reduction(nest)
	if fold == nil {
		b.Braces(inStage, func() { b.shareOut(nest) })
		return
	}
	b.Line("if (group.stage < %d) return;", stage)
	b.Braces(inStage, func() {
		b.shareOut(nest)
		b.Line("return %s.store_partial(%s);", b.group.name, b.Accumulator(fold))
	})
	b.Line("%s.reduce_partials(%s, %d);", b.group.name, b.Accumulator(fold), stage)
}

// nestByBlocks gives each iteration to several blocks, which go through its stages together.
func (b *groupBody) nestByBlocks(nest *loops.ParallelNest) {
	count := strings.Join(trips(nest, b.Factor), " * ")
	first, last := b.loops.Stages.First[nest.Loops[0]], b.loops.Stages.Of[nest.Loops[0]]
	b.Braces(fmt.Sprintf("if (group.stage >= %d && group.stage <= %d)", first, last), func() {
		b.Line("if (!group.has_subgroup(%s)) return;", count)
		b.Line("const CoreGroup subgroup = group.subgroup(%s);", count)
		own := share{fmt.Sprintf("group.subgroup_rank(%s)", count), "1"}
		b.Line("const auto own_iteration = %s;", b.iterations(nest, own))
		b.counters(nest, "own_iteration.index")
		b.as(group{"subgroup", true}, func() { b.Block(nest.Inside()) })
	})
}

// shareOut gives each iteration to one of the group's threads, or to one of its warps.
func (b *groupBody) shareOut(nest *loops.ParallelNest) {
	if fold := b.reduction(nest); fold != nil {
		b.shared[fold] = true
		defer delete(b.shared, fold)
	}
	var each group
	own := share{b.group.name + ".thread_rank()", b.group.name + ".size()"}
	batch := b.batch(nest.Inside())
	if b.variant.ByWarps&nest.Bit != 0 {
		each = group{name: "group.warp()"}
		own = share{"group.thread_rank() / 32", "group.size() / 32"}
		batch = 1
	}
	if b.isLong() {
		b.as(each, func() { b.plainNest(nest, own) })
		return
	}
	b.Line("%s.for_each<%d>([&](const i64* iter) {", b.iterations(nest, own), batch)
	b.Indented(func() { b.counters(nest, "iter") })
	b.as(each, func() { b.Lambda(nest.Inside(), &ir.Block{}) })
}

// share is some of a nest's iterations, in C: the first, and the step to each next one.
type share struct{ first, step string }

// iterations spells a share of a nest's.
func (b *groupBody) iterations(nest *loops.ParallelNest, own share) string {
	sizes := trips(nest, b.Integer)
	return fmt.Sprintf("NestIterator<%d>({%s}, %s, %s)", len(sizes), strings.Join(sizes, ", "), own.first, own.step)
}

// trips spells the number of iterations of each loop in a nest.
func trips(nest *loops.ParallelNest, spell func(ir.Affine) string) (list []string) {
	for _, loop := range nest.Loops {
		list = append(list, spell(loop.Counter.Trips()))
	}
	return list
}

// counters declares a nest's, from the array that counts each loop's iterations from 0.
func (b *groupBody) counters(nest *loops.ParallelNest, indices string) {
	for level, loop := range nest.Loops {
		value := fmt.Sprintf("%s[%d]", indices, level)
		if !loop.Counter.A.Is(0) {
			value = b.Integer(loop.Counter.A) + " + " + value
		}
		b.Line("const i64 %s = %s;", b.Counter(loop), value)
	}
}
