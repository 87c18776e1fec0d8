package elemwise

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/internal/jit"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/scalar"
)

// warmPlan is all that a kernel file has compiled. It is found by dry runs of calls on
// placeholders, so it cannot differ from what those calls would run.
type warmPlan struct {
	sources  []warmSource // no two the same
	failures []error      // one for each entry that cannot be warmed

	seen    map[specializationID]bool
	swapped map[unique.Handle[programID]]bool
	types   map[dtype.Type]bool
}

type warmSource struct {
	specialization
	text  string
	entry *kernelfile.Entry // that first needed it; nil for the library's kernels
}

func (s *warmSource) forJIT() jit.Source { return jit.Source{Kernel: &s.specialization, Text: s.text} }

func (f *KernelFile) plan() (*warmPlan, error) {
	p := &warmPlan{
		seen:    map[specializationID]bool{},
		swapped: map[unique.Handle[programID]]bool{},
		types:   map[dtype.Type]bool{},
	}
	called := map[kernelfile.Definition]bool{}
	for _, e := range f.file.Entries {
		called[e.Definition] = called[e.Definition] || len(e.Operands) > 0
	}
	for _, e := range f.file.Entries {
		k, err := f.kernels[e.Name]()
		if err == nil {
			err = p.addEntry(&e, k)
		}
		// An entry needs no types if it only defines a kernel, for others to call.
		onlyDefines := errors.Is(err, errUntyped) && !e.DescribesCall() && called[e.Definition]
		if err != nil && !onlyDefines {
			p.failures = append(p.failures, e.Locate(err))
		}
	}
	if err := p.addLibrary(); err != nil {
		return nil, err
	}
	return p, p.render()
}

func (p *warmPlan) addEntry(e *kernelfile.Entry, k *Kernel) error {
	k, err := kernelfile.Called(*e, k)
	if err != nil {
		return err
	}
	calls, err := callsToWarm(e, k)
	for _, args := range calls {
		if err := p.add(e, k, args...); err != nil {
			return err
		}
	}
	return err
}

// add plans the variants that a call selects, and the generic ones.
func (p *warmPlan) add(e *kernelfile.Entry, k *Kernel, args ...any) error {
	c := newCall(k, false)
	defer c.end()
	if err := c.dryRun(args); err != nil {
		return err
	}
	if _, err := c.eachPart(func(int) error {
		for i := range c.plan.Steps {
			p.addVariant(e, specialization{c.program, c.plan.Steps[i].Variant})
		}
		return nil
	}); err != nil {
		return err
	}
	p.addGeneric(e, c.program)
	if c.skippedCopy != nil {
		if err := p.add(nil, copyKernel(), c.skippedCopy...); err != nil {
			return err
		}
	}
	if e != nil && !p.swapped[c.program.id] {
		p.swapped[c.program.id] = true
		for _, swapped := range c.swapPrograms() {
			p.addGeneric(e, swapped)
		}
	}
	for i, o := range c.Operands {
		if !o.Weak && o.DType != 0 {
			p.types[o.DType] = true
		}
		// Reading such an output back gathers it first.
		if a := c.arrays[i]; c.Args[i].Out && !a.layout.IsC() && a.Size() >= tunedFrom {
			if err := p.add(nil, copyKernel(), a, OrderC); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *warmPlan) addGeneric(e *kernelfile.Entry, program *program) {
	for _, v := range program.GenericVariants() {
		p.addVariant(e, specialization{program, v})
	}
}

func (p *warmPlan) addVariant(e *kernelfile.Entry, s specialization) {
	if !p.seen[s.id()] {
		p.seen[s.id()] = true
		p.sources = append(p.sources, warmSource{specialization: s, entry: e})
	}
}

// addLibrary plans what Copy, Full, Convert, Arange and the like run for the file's types.
func (p *warmPlan) addLibrary() error {
	var failures []error
	add := func(k *Kernel, args ...any) { failures = append(failures, p.add(nil, k, args...)) }
	types := slices.Sorted(maps.Keys(p.types))
	for _, t := range types {
		whole := Placeholder(t, typicalRows, typicalColumns)
		add(copyKernel(), scalar.Value{DType: t}, Named("dst", whole))
		if step := (scalar.Value{DType: arangeSteps(t)}); hasArange(t) {
			rows, columns := Placeholder(dtype.Int64, typicalRows, 1), Placeholder(dtype.Int64, typicalColumns)
			add(arangeKernel(), step, step, rows, columns, Named("out", whole))
		}
		for _, to := range types {
			if to != t {
				add(convertKernel(to), whole)
			}
		}
	}
	return errors.Join(failures...)
}

// render gives each specialization its text, on all cores, and drops those that repeat another's.
func (p *warmPlan) render() error {
	var all errgroup.Group
	all.SetLimit(runtime.GOMAXPROCS(0))
	for i := range p.sources {
		all.Go(func() (err error) {
			s := &p.sources[i]
			s.text, err = s.program.Source(s.variant)
			return err
		})
	}
	err := all.Wait()
	seen := map[string]bool{}
	p.sources = slices.DeleteFunc(p.sources, func(s warmSource) bool {
		repeats := seen[s.text]
		seen[s.text] = true
		return repeats
	})
	return err
}
