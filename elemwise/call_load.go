package elemwise

import (
	"strings"

	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/jit"
)

// load gets the code of the plan's steps. If a tuned variant cannot be had, it calls planAgain and
// loads the generic ones, which is what lets a warmed kernel run on every layout.
func (c *call) load(planAgain func() error) error {
	if err := c.refuseHugeTemporaries(); err != nil { // before any time is spent compiling
		return err
	}
	if c.loaded.serves(c.device, c.program, c.plan.Steps) {
		c.loaded.noteMemoryHits()
		return nil
	}
	l := loader{device: c.device, program: c.program, binding: &c.binding, entryWriter: c.device.entryWriter}
	c.device.retainCode(c.program)
	tuned, err := c.loaded.load(l, c.plan.Steps)
	if !jit.IsNoCompiler(err) || tuned.IsGeneric() || planAgain == nil {
		return err
	}

	c.Generic = true
	if err := planAgain(); err != nil {
		return err
	}
	if err := c.refuseHugeTemporaries(); err != nil {
		return err
	}
	l.entryWriter = nil // the kernel file has the call as it was made
	if _, err := c.loaded.load(l, c.plan.Steps); err != nil {
		return err
	}
	c.device.modules.NoteFallback(tuned.id(), tuned)
	return nil
}

// loadedPlan is the code of a plan's steps, ready to launch on one device.
type loadedPlan struct {
	device *Device // nil unless all of them are loaded
	steps  []loadedStep
}

type loadedStep struct {
	specialization
	function driver.Function
	isRepeat bool // of the step before it
}

// serves reports whether p is the code of these steps already.
func (p *loadedPlan) serves(device *Device, program *program, steps []codegen.Step) bool {
	if p.device != device || len(p.steps) != len(steps) {
		return false
	}
	for i := range steps {
		if step := &p.steps[i]; step.program != program || step.variant != steps[i].Variant {
			return false
		}
	}
	return true
}

func (p *loadedPlan) noteMemoryHits() {
	for i := range p.steps {
		if step := &p.steps[i]; !step.isRepeat {
			p.device.codeCache.NoteMemoryHit(&step.specialization)
		}
	}
}

// load makes p the code of some steps, or returns the first variant that cannot be loaded.
func (p *loadedPlan) load(l loader, steps []codegen.Step) (failed *specialization, err error) {
	p.device, p.steps = nil, p.steps[:0]
	for i := range steps {
		p.steps = append(p.steps, loadedStep{specialization: specialization{l.program, steps[i].Variant}})
		step := &p.steps[i]
		if i > 0 && step.variant == p.steps[i-1].variant {
			step.function, step.isRepeat = p.steps[i-1].function, true
		} else if step.function, err = l.load(&step.specialization); err != nil {
			return new(step.specialization), err
		}
	}
	p.device = l.device
	return nil, nil
}

// loader gets the code of a program's variants for one call.
type loader struct {
	device      *Device
	program     *program
	binding     *binding     // to write the call down
	entryWriter *entryWriter // may be nil
}

func (l loader) load(s *specialization) (driver.Function, error) {
	if function, isKnown, err := l.device.modules.Lookup(s.id(), s); isKnown {
		return function, err
	}
	source, err := l.program.Source(s.variant)
	if err != nil {
		return 0, err
	}
	if l.entryWriter != nil {
		l.entryWriter.add(l.binding.entry(source))
	}
	function, err := l.device.modules.Load(s.id(), jit.Source{Kernel: s, Text: source})
	if jit.IsNoCompiler(err) && s.IsGeneric() {
		entry := strings.TrimSpace(l.binding.entry(source).String())
		return 0, errs.Newf(ErrNotWarmed, "kernel %q was not warmed for these types, and cannot be compiled: %w\n"+
			"Add this to the file that `gpuelem warm` reads:\n\n%s", s.Name(), err, entry)
	}
	return function, err
}
