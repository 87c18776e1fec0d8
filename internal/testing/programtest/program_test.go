package programtest_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/tools/workload"
)

// program is a kernel and a call of it.
type program struct {
	kernelfile.Entry
	generic bool
}

// String returns a table for testdata/found.toml, or for `gpuelem warm`.
func (p program) String() string { return fmt.Sprintf("%s# generic: %t\n", p.Entry, p.generic) }

// sources takes p through the checker, the planner and the renderer.
func (p program) sources() (sources []string, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	job, err := workload.Check(p.Entry)
	if err != nil {
		return nil, errors.Join(elemwise.ErrArgs, err)
	}
	operands, err := job.Placeholders()
	if err != nil {
		return nil, errors.Join(elemwise.ErrArgs, err) // the operands' text is wrong, whatever the body
	}
	args := operands.Args()
	if p.generic {
		args = append(args, elemwise.Generic())
	}
	e, err := job.Kernel.Explain(args...)
	if err != nil {
		return nil, err
	}
	for _, kernel := range e.Kernels {
		sources = append(sources, kernel.Source)
	}
	return sources, nil
}

// isRefusal tells the errors that blame a program from those that blame the compiler.
func isRefusal(err error) bool {
	_, located := errors.AsType[*codegen.Error](err)
	return located || errors.Is(err, elemwise.ErrType) || errors.Is(err, elemwise.ErrShape) || errors.Is(err, elemwise.ErrArgs)
}

// family is a kind of program. The seeds take them in turn.
type family int

const (
	elementwise family = iota
	rows               // whose body takes its arrays whole
	gufunc
	fold
	at
	ready
)

var families = []family{elementwise, rows, gufunc, fold, gufunc, rows, at, gufunc, elementwise, ready}

// generator grows a program by random changes, and keeps those that the checker accepts. So it
// needs no rules of types, and reaches whatever odd things the checker lets through.
type generator struct {
	*rand.Rand
	family
	program // the last that was accepted

	types     []dtype.Type // the few that most of its values have
	dims      []string
	variables []variable // in scope
	names     int        // handed out so far
	code      string     // the body so far
	closing   string     // of the blocks that code leaves open
	loops     int        // among those

	tried, accepted int
	fault           error // the first error that was not a refusal
}

// variable is an argument, a local or a loop's counter.
type variable struct {
	name              string
	shape             shape
	writable, integer bool
}

// shape has each size as a body would write it.
type shape []string

// round is the number of seeds in a row that use every function between them.
const round = 30

// generate returns the program of a seed, or an error if the compiler failed on the way.
func generate(seed int) (*generator, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), family: families[seed%len(families)]}
	for tries := 0; !g.start(); tries++ {
		if tries == 100 {
			return g, errors.Join(errors.New("no call was accepted"), g.fault)
		}
	}
	if g.family != ready {
		g.block(0, 1+g.IntN(7))
		for _, f := range g.share(seed) {
			g.use(f)
		}
		g.keepLocalsAlive()
		g.shortenSignature()
		g.rename()
	}
	return g, g.fault
}

// share returns the functions that a seed must use. Only some families can use any.
func (g *generator) share(seed int) (share []codegen.Function) {
	deal := func(all []codegen.Function, able ...family) {
		var seeds []int
		for i := range round {
			if slices.Contains(able, families[i%len(families)]) {
				seeds = append(seeds, i)
			}
		}
		for i, f := range all {
			if seeds[i%len(seeds)] == seed%round {
				share = append(share, f)
			}
		}
	}
	deal(functions, elementwise, rows, gufunc)
	deal(reductions, rows, gufunc)
	return share
}

// try makes p the program, if it is accepted.
func (g *generator) try(p program) bool {
	g.tried++
	_, err := p.sources()
	switch {
	case err == nil:
		g.program = p
		g.accepted++
	case !isRefusal(err) && g.fault == nil:
		g.fault = fmt.Errorf("%s%w", p, err)
	}
	return err == nil
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) word(words string) string { return pick(g, strings.Fields(words)...) }

func (g *generator) dtype() dtype.Type {
	if g.oneIn(8) {
		return pick(g, dtype.All()...)
	}
	return pick(g, g.types...)
}

// variable picks one that passes a test, and favours the latest.
func (g *generator) variable(passes func(variable) bool) (variable, bool) {
	list := slices.DeleteFunc(slices.Clone(g.variables), func(v variable) bool { return !passes(v) })
	if len(list) == 0 {
		return variable{}, false
	}
	return list[max(g.IntN(len(list)), g.IntN(len(list)))], true
}
