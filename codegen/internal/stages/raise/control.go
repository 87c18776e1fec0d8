package raise

import (
	"maps"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/dtype"
)

// builder cuts a body into segments, and writes the jumps between them.
type builder struct {
	*Body
	*raiser
	program *check.Program
	uses    map[*ir.Var]int // how often the body names each variable

	region []ir.Stmt   // the statements so far of one that is open
	loops  []*hostLoop // around the place in the body

	hostValues map[int]*ir.Symbol
	costs      map[*graph.Array]int // see costOf
}

// hostLoop is a loop that the host goes round.
type hostLoop struct {
	remaining         ir.Affine
	breaks, continues []int // jumps that have no target yet
}

// maxNumberStores is how many elements may be stored one by one, outside a region.
const maxNumberStores = 32

func (b *builder) block(block *ir.Block) {
	units := unitsOf(block.Flat())
	for len(units) > 0 {
		n := slices.IndexFunc(units, func(u *ir.Block) bool { return ir.Leaves(u) || b.hasLargeArrays(u) })
		if n < 0 {
			n = len(units)
		}
		if n == 0 {
			b.unit(units[0])
			units = units[1:]
			continue
		}
		// Statements on numbers stay together, so that one launch has any loop among them and all around it.
		numbers := &ir.Block{}
		for _, u := range units[:n] {
			numbers.Stmts = append(numbers.Stmts, u.Stmts...)
		}
		units = units[n:]
		if b.region != nil || countStores(numbers) > maxNumberStores || !b.try(func() { b.stmts(numbers.Stmts) }) {
			b.region = append(b.region, numbers.Stmts...)
		}
	}
}

// unitsOf keeps the statements of each fold together, and puts any other by itself.
func unitsOf(stmts []ir.Stmt) (units []*ir.Block) {
	last := map[*ir.Fold]int{}
	for i, stmt := range stmts {
		ir.Inspect(stmt, func(x ir.Expr) bool {
			if result, isResult := x.(*ir.Result); isResult {
				last[result.Fold] = i
			}
			return true
		})
	}
	end := -1
	for i, stmt := range stmts {
		if i > end {
			units = append(units, &ir.Block{})
		}
		if start, isStart := stmt.(*ir.Start); isStart {
			end = max(end, last[start.Fold])
		}
		units[len(units)-1].Add(stmt)
	}
	return units
}

func countStores(stmt ir.Stmt) (count int) {
	ir.Accesses(stmt, func(_ *ir.Access, stores bool) {
		if stores {
			count++
		}
	})
	return count
}

// unit raises statements that have large arrays, or that leave a loop.
func (b *builder) unit(u *ir.Block) {
	leaves := ir.Leaves(u)
	b.endRegion()
	if !leaves && b.try(func() { b.stmts(u.Stmts) }) {
		return
	}
	if !leaves && !b.isForHost(u) {
		b.region = u.Stmts
		return
	}
	b.notePlace(u.Stmts[0])
	switch s := u.Stmts[0].(type) {
	case *ir.Branch:
		b.branch(s)
	case *ir.If:
		b.hostIf(s)
	case *ir.Range:
		b.hostRange(s)
	case *ir.Loop:
		b.hostLoop(s)
	}
}

// isForHost reports whether statements that cannot be raised are an if or a loop whose insides may be.
func (b *builder) isForHost(u *ir.Block) bool {
	if len(u.Stmts) > 1 {
		return false
	}
	switch s := u.Stmts[0].(type) {
	case *ir.If, *ir.Loop:
		return true
	case *ir.Range:
		return isUsersLoop(s) && (!isParallel(s) || ir.Contains[*ir.OrderRows](s))
	}
	return false
}

func (b *builder) add(instruction Instruction) (index int) {
	b.Code = append(b.Code, instruction)
	return len(b.Code) - 1
}

// land has some jumps go to the next instruction. Of the values in hand, only the given ones hold on all paths to it.
func (b *builder) land(jumps []int, values map[*ir.Var]value) {
	b.endSegment()
	for _, jump := range jumps {
		b.Code[jump].Target = len(b.Code)
	}
	b.values = maps.Clone(values)
}

// unchangedBy returns the values in hand, between segments, of the variables that a statement does not assign.
func (b *builder) unchangedBy(stmt ir.Stmt) map[*ir.Var]value {
	values := maps.Clone(b.values)
	for _, v := range assignedIn(stmt) {
		delete(values, v)
	}
	delete(values, b.passed)
	return values
}

func (b *builder) branch(s *ir.Branch) {
	b.endSegment()
	loop := b.loops[len(b.loops)-1]
	if jump := b.add(Instruction{Op: Jump}); s.Break {
		loop.breaks = append(loop.breaks, jump)
	} else {
		loop.continues = append(loop.continues, jump)
	}
}

// jumpUnless ends the segment with a jump that has no target yet.
func (b *builder) jumpUnless(cond *graph.Node) (jump int) {
	test := &Test{At: b.at, Flag: b.given(&ir.Var{Typed: ir.Typed{DType: dtype.Bool}, Name: "condition"}, nil)}
	// It must be in memory of its own, even if it is only an input's element.
	stored := b.g.Add(graph.Array{Name: "condition", At: b.at, DType: dtype.Bool, Memory: dtype.Bool, X: cond})
	flag := Move{test.Flag, stored}
	if b.costOf(flag.Value) <= maxKeptNumberCost {
		b.endSegment()
		test.Cond, test.Segment = cond, b.newSegment()
		test.Segment.Moves = []Move{flag}
	} else {
		b.endSegment(flag)
	}
	return b.add(Instruction{Op: JumpUnless, Test: test})
}

func (b *builder) hostIf(s *ir.If) {
	toElse := b.jumpUnless(b.expr(s.Cond))
	before, after := maps.Clone(b.values), b.unchangedBy(s)
	b.block(s.Then)
	b.endSegment()
	toEnd := b.add(Instruction{Op: Jump})
	b.land([]int{toElse}, before)
	b.block(s.Else)
	b.land([]int{toEnd}, after)
}

// hostRange goes round a loop's iterations, or else round batches of them.
func (b *builder) hostRange(s *ir.Range) {
	body, post := s.Body, s.Post
	b.repeat(s, &body, &post, &s.Done, func(iteration ir.Affine, loop *hostLoop) []int {
		trips := b.trips(s)
		size, isBatched := b.batchSize(s, iteration, b.hostValue(len(b.program.Gufunc.Dims), "cores"))
		if isBatched {
			trips = b.g.Divide(trips.Plus(size).Shift(-1), size)
		}
		remaining := trips.Minus(iteration).Shift(-1)
		if remaining.Uniform() {
			loop.remaining = remaining
		}

		exit := b.jumpUnless(b.g.Holds(remaining))
		if isBatched {
			b.nthBatch(s, iteration, size)
			body, post = ir.Block{}, ir.Block{}
		} else {
			b.count(s, iteration)
		}
		return []int{exit}
	})
}

func (b *builder) hostLoop(s *ir.Loop) {
	b.repeat(s, s.Body, s.Post, &ir.Block{}, func(ir.Affine, *hostLoop) []int {
		if s.Cond == nil {
			return nil
		}
		return []int{b.jumpUnless(b.expr(s.Cond))}
	})
}

// repeat writes a loop. start begins an iteration, and returns the jumps to done.
func (b *builder) repeat(s ir.Stmt, body, post, done *ir.Block, start func(iteration ir.Affine, loop *hostLoop) []int) {
	at := b.at
	b.endSegment()
	id := len(b.program.Gufunc.Dims) + 1 + len(b.loops)
	loop, invariant := &hostLoop{remaining: ir.Fixed(ir.TypicalCount)}, b.unchangedBy(s)
	top := b.add(Instruction{Op: StartLoop, Counter: id}) + 1
	b.land(nil, invariant)

	b.loops = append(b.loops, loop)
	exits := start(b.hostValue(id, "iteration"), loop)
	b.Code[top-1].Trips = loop.remaining.Shift(1)
	b.block(body)
	if loop.continues != nil {
		b.land(loop.continues, invariant)
	}
	b.block(post)
	b.endSegment()
	b.add(Instruction{Op: NextIteration, Counter: id, Target: top, At: at})
	b.loops = b.loops[:len(b.loops)-1]

	b.land(exits, invariant)
	b.block(done)
	if loop.breaks != nil {
		b.land(loop.breaks, invariant)
	}
}

// hostValue returns one that is not among the gufunc's Dims; see [Body.Symbols].
func (b *builder) hostValue(id int, name string) ir.Affine {
	if b.hostValues[id] == nil {
		b.hostValues[id] = &ir.Symbol{
			Kind: ir.Dimension, Var: &ir.Var{Typed: ir.Typed{DType: dtype.Int64}, Name: name},
			ID: id, Level: id, Size: 1, Magnitude: ir.MaxSize, Uniform: true,
		}
	}
	return b.hostValues[id].Affine()
}
