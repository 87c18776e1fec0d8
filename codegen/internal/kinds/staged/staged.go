// Package staged is the kind of kernel whose body has array expressions of any size. Package stages splits
// such a body, and other kinds plan the stages. This one runs the host's part: it goes round the loops, finds
// memory for the arrays, and gives each stage its operands. Where cores are small, it picks one launch instead.
package staged

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/gpuelem/gpuelem/codegen/internal/check"
	"github.com/gpuelem/gpuelem/codegen/internal/ir"
	"github.com/gpuelem/gpuelem/codegen/internal/kind"
	"github.com/gpuelem/gpuelem/codegen/internal/schedule/loops"
	"github.com/gpuelem/gpuelem/codegen/internal/stages"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/graph"
	"github.com/gpuelem/gpuelem/codegen/internal/stages/raise"
	"github.com/gpuelem/gpuelem/codegen/internal/syntax"
	"github.com/gpuelem/gpuelem/dtype"
)

// Kinds are those that run the stages.
type Kinds struct{ Elementwise, Rows, Gufunc, Order *kind.Kind }

// NewKind returns the kind. It takes the gufuncs in which some statement is worth several threads, and
// the bodies of rows that would repeat much of their work.
func NewKind(kinds Kinds) *kind.Kind {
	return &kind.Kind{
		Name: "staged",
		Takes: func(k *check.Kernel, _ kind.CheckOptions) bool {
			return k.Gufunc && k.HasLargeArrays || k.MayRepeatWork
		},
		Check: func(k *kind.Kernel, operands []kind.Operand, options kind.CheckOptions) (kind.Program, error) {
			types, checkOptions := kind.ForChecker(operands, options)
			if k.Rowwise() {
				return newRowsProgram(kinds, k, types, checkOptions)
			}
			return newProgram(kinds, k, types, checkOptions)
		},
	}
}

// program has up to three ways to run a body: lazily in one launch, in one launch
// with its arrays stored, and in stages.
type program struct {
	*kind.Checked // with its arrays stored
	kinds         Kinds

	// At most one of these is set. Both run the body with nothing stored.
	lazy, rows kind.Program

	whole func() *split
	work  *loops.Work // of the stored body, which is about NumPy's
	sizes sizeRules

	generic func() []kind.Variant

	mutex    sync.Mutex
	splits   map[raise.KnownSizes]*split
	compiled map[stageKey]*compiled
}

func newProgram(kinds Kinds, k *kind.Kernel, operands []check.Operand, options check.Options) (kind.Program, error) {
	ways, err := k.CheckGufunc(operands, options)
	if err != nil {
		return nil, kind.Public(err)
	}
	var lazy kind.Program
	if ways.Lazy != nil {
		lazy = kinds.Gufunc.Stage(kind.NewChecked(k, ways.Lazy)).(kind.Program)
		if ways.Stored == nil || !haveSameTypes(ways.Stored, ways.Lazy) {
			return lazy, nil
		}
		ways.Stored.Faults = ways.Lazy.Faults
	}
	p := withStages(kinds, k, ways.Stored, operands, ways.Options)
	p.lazy = lazy
	if lazy == nil && p.splitFor(raise.KnownSizes{}) == nil {
		return nil, p.Locate(tooManyOperands(), kind.ErrArgs)
	}
	return p, nil
}

// withStages returns the program for a body that was checked, with some options, for stages.
func withStages(
	kinds Kinds, k *kind.Kernel, body *check.Program, operands []check.Operand, options check.Options,
) *program {
	p := &program{
		Checked: kind.NewChecked(k, body), kinds: kinds, work: loops.Of(&body.Program).Work, sizes: newSizeRules(body),
		splits: map[raise.KnownSizes]*split{}, compiled: map[stageKey]*compiled{},
	}
	p.generic = sync.OnceValue(p.findGenericVariants)
	p.whole = sync.OnceValue(func() *split {
		options.Storage = check.Stored
		whole, err := k.Check(operands, options)
		if err != nil {
			return nil
		}
		return p.newSplit(whole, raise.Options{OneRegion: true})
	})
	return p
}

// haveSameTypes reports whether two lowerings agree on their outputs'. Only one that reads an output
// before that has a type could differ.
func haveSameTypes(a, b *check.Program) bool {
	return slices.EqualFunc(a.Args, b.Args, func(x, y ir.Arg) bool { return !x.Out || x.Var.DType == y.Var.DType })
}

func tooManyOperands() syntax.Problem {
	return syntax.Problemf(syntax.Span{},
		"a statement here needs more arrays at once than the %d that a launch can take", syntax.MaxArgs)
}

func (p *program) NewPlanner() kind.Planner { return newPlanner(p) }

func (p *program) GenericVariants() []kind.Variant { return p.generic() }

func (p *program) findGenericVariants() (variants []kind.Variant) {
	if unstored := cmp.Or(p.lazy, p.rows); unstored != nil {
		variants = unstored.GenericVariants()
	}
	s := p.splitFor(raise.KnownSizes{})
	if s == nil {
		return variants
	}
	all := s.genericPrograms()
	if s.hasJumps {
		all = slices.Concat(all, p.splitFor(p.allLarge()).genericPrograms(), p.whole().genericPrograms())
	}
	for _, c := range all {
		for _, v := range c.GenericVariants() {
			if v := c.rename(v); !slices.Contains(variants, v) {
				variants = append(variants, v)
			}
		}
	}
	return variants
}

func (p *program) Source(v kind.Variant) (string, error) {
	own, isOwn := v.(variant)
	if !isOwn {
		return cmp.Or(p.lazy, p.rows).Source(v)
	}
	p.mutex.Lock()
	c := p.compiled[own.stage]
	p.mutex.Unlock()
	return c.Source(own.Variant)
}

// splitFor returns the stages for some small sizes, or nil if there can be none.
func (p *program) splitFor(sizes raise.KnownSizes) *split {
	p.mutex.Lock()
	s, isKnown := p.splits[sizes]
	p.mutex.Unlock()
	if !isKnown {
		s = p.newSplit(p.Body, raise.Options{Sizes: sizes})
		p.mutex.Lock()
		p.splits[sizes] = s
		p.mutex.Unlock()
	}
	return s
}

// split is a body's stages, with their programs.
type split struct {
	*stages.Split
	programs map[*stages.Stage]programs
	copies   map[dtype.Type]*compiled

	hasJumps, onlyRegions bool
}

// programs are a stage's with indices of 64 bits, and any with 32.
type programs struct{ wide, narrow *compiled }

func (p *program) newSplit(body *check.Program, options raise.Options) *split {
	inStages, err := stages.Of(body, options)
	if err != nil {
		return nil
	}
	s := &split{Split: inStages, programs: map[*stages.Stage]programs{}, copies: map[dtype.Type]*compiled{}}
	s.hasJumps = slices.ContainsFunc(s.Code, func(in raise.Instruction) bool { return in.Op != raise.Run })
	mayCopy := func(a *graph.Array) {
		if a != nil {
			s.copies[a.Memory] = p.compile(stages.Elementwise, stages.Copy(a.Memory))
		}
	}
	// Stages that differ only in their names share the first one's program, as those of an unrolled loop do.
	byOutline := map[string]*compiled{}
	compile := func(sort stages.Kind, body *ir.Program) *compiled {
		outline := body.Outline()
		if byOutline[outline] == nil {
			byOutline[outline] = p.compile(sort, body)
		}
		return byOutline[outline]
	}
	hasRegion, hasLoops := false, false
	for stage := range s.All() {
		forms := programs{wide: compile(stage.Kind, stage.Program)}
		if stage.Narrow != nil {
			forms.narrow = compile(stage.Kind, stage.Narrow.Program)
		}
		s.programs[stage] = forms
		for _, result := range stage.Results {
			mayCopy(result.Updates)
		}
		hasRegion = hasRegion || stage.Kind == stages.Region
		hasLoops = hasLoops || len(stage.Across)+len(stage.Along) > 0 && len(stage.Reads()) > 0
	}
	for _, output := range s.Outputs {
		mayCopy(output)
	}
	s.onlyRegions = hasRegion && !hasLoops && !s.hasJumps
	return s
}

// genericPrograms lists those that a generic call may use. s may be nil.
func (s *split) genericPrograms() (list []*compiled) {
	if s == nil {
		return nil
	}
	var add func(all []*stages.Stage)
	add = func(all []*stages.Stage) {
		for _, stage := range all {
			if stage.IsSpecial {
				add(stage.Otherwise)
			} else {
				list = append(list, s.programs[stage].wide)
			}
		}
	}
	for _, in := range s.Code {
		add(s.Stages[in.Runs()])
	}
	for _, t := range slices.Sorted(maps.Keys(s.copies)) {
		list = append(list, s.copies[t])
	}
	return list
}
