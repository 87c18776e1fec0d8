package check

import (
	"cmp"
	"slices"

	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// storage is an array that has memory: an argument's core, or a local.
type storage struct {
	*ir.Array
	valueType // of the elements, as the body sees them
	writable  bool
	rounds    bool   // whether a half type is rounded to on the way in
	hasDraws  bool   // whether an element may be a draw of uniform
	isShared  bool   // whether it is in scratch memory, and a second name has been a view of it
	guess     *guess // for a new output, whose type is that of what is stored in it

	written, rebound int // by the checker's clock: when an element was, and when its name was assigned
}

// guess is the type of new outputs so far. If it widens after it was used, the body is lowered again.
type guess struct {
	valueType
	stored, used bool
}

// widen has a guess hold one more type.
func (c *checker) widen(g *guess, t valueType) {
	if g.stored {
		t = join(g.valueType, t)
	}
	c.guessedWrong = c.guessedWrong || t != g.valueType && (g.stored || g.used)
	g.valueType, g.stored = t, true
}

// isGuessing reports whether the body has read a new output that has no type of its own yet. What
// is made of weak values then stays weak, or the zeros alone would widen a float32 to a float64.
func (c *checker) isGuessing() bool {
	for _, g := range c.guesses {
		if g.used && g.Weak {
			return true
		}
	}
	return false
}

// settleGuesses ends a pass, and reports whether it was the last. An output that is read is not weak then.
func (c *checker) settleGuesses() bool {
	for _, i := range c.Outputs {
		if arg := c.Args[i]; !arg.Array && c.guesses[arg.TypeVar] != nil {
			c.widen(c.guesses[arg.TypeVar], c.result(arg.Name).valueType)
		}
	}
	if c.guessedWrong {
		return false
	}
	settled := !c.isGuessing()
	for _, g := range c.guesses {
		if g.used && g.Weak {
			g.Weak, g.stored = false, true
		}
	}
	return settled
}

// view is a part of a storage.
type view struct {
	*storage
	index func([]ir.Affine) []ir.Affine // nil for the whole
}

func (v *view) place(index []ir.Affine) []ir.Affine {
	if v.index == nil {
		return slices.Clone(index)
	}
	return v.index(index)
}

func (s *storage) isLocal() bool { return s.Arg < 0 }

// isInThread reports whether it is a local that each thread keeps for itself.
func (s *storage) isInThread() bool { return s.isLocal() && shape(s.Shape).isSmall() }

// declareArray gives an argument that has core dimensions its storage.
func (c *checker) declareArray(i int, given dtype.Type) {
	arg := c.Args[i]
	s := &storage{Array: &ir.Array{Arg: i}, writable: arg.Out, rounds: arg.Fixed != 0}
	s.Shape = c.declaredShape(arg)
	declared := cmp.Or(c.forced.inPlace[arg.Name], c.declaredType(arg).DType)
	s.DType = cmp.Or(declared, given, c.DType)
	s.Var = &ir.Var{Typed: typed(cmp.Or(given, c.DType, declared)), Name: arg.Name, Array: true}
	if key := cmp.Or(arg.TypeVar, " "+arg.Name); s.DType == 0 && c.typeVars != nil {
		if c.guesses[key] == nil {
			c.guesses[key] = &guess{valueType: weakInt}
		}
		s.guess = c.guesses[key]
		s.follow()
	}
	c.program.Gufunc.Arrays[i], c.program.Args[i].Var = s.Array, s.Var
	c.arrays[arg.Name] = s
	c.env.set(arg.Name, binding{value: c.whole(s)})
}

func (s *storage) follow() {
	if s.guess != nil {
		s.valueType, s.Var.DType = s.guess.valueType, s.guess.DType
	}
}

// whole returns all of a storage.
func (c *checker) whole(s *storage) value { return c.viewed(&view{storage: s}, s.Shape) }

func (c *checker) viewed(v *view, s shape) value {
	v.follow()
	t, stored := v.valueType, valueType{DType: v.Var.DType}
	result := c.arrayOf(t, s, func(index []ir.Affine) ir.Expr {
		load := &ir.Load{Typed: typed(stored.DType), Access: ir.Access{Array: v.Array, Index: v.place(index)}}
		return c.load(value{valueType: stored, expr: load}, valueType{DType: t.DType}, v.rounds).expr
	})
	result.mayBeUniform = v.hasDraws
	result.view = v
	if v.writable {
		result.expr.(*element).reads = []*storage{v.storage}
	}
	return result
}

// storable converts a value for a storage's memory.
func (c *checker) storable(v value, s *storage) ir.Expr {
	name := s.Var.Name
	if s.guess != nil {
		c.widen(s.guess, v.valueType)
		s.follow()
	}
	if s.isLocal() && s.Weak && c.isGuessing() && v.known() && !v.castsTo(s.DType, dtype.SameKind) {
		panic(syntax.Problemf(v.at,
			"cannot store this %s in %q, since it is made from an output that has no type yet", v.valueType, name).
			Hintf(`give the output a type in the signature, as in "T x[3] -> T y[3]"`).Because(ErrType))
	}
	v = c.store(name, v, s.DType, s.isLocal() || s.Var.DType != s.DType)
	if c.DType != 0 && !s.isLocal() {
		v = c.forceResult(name, v, s.Var.DType)
	}
	return c.store(name, v, s.Var.DType, false).expr
}

// finishArray ends the body for an output that has core dimensions.
func (c *checker) finishArray(arg Arg, isGiven bool) {
	s := c.arrays[arg.Name]
	s.follow()
	if s.written == 0 {
		panic(c.neverAssigned(arg.Name))
	}
	if !arg.In && c.typeVars != nil {
		if isGiven {
			c.refuseIgnoredValues(s.Array)
		}
		if c.Storage != ForStages || !c.program.HasLargeArrays {
			c.startAsZeros(s.Array)
		}
	}
}
