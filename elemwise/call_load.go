package elemwise

import (
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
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
	l.isStaged = len(c.plan.Temporaries) > 0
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
	isLoaded bool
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
	isComplete := true
	for i := range steps {
		p.steps = append(p.steps, loadedStep{specialization: specialization{l.program, steps[i].Variant}})
		step := &p.steps[i]
		if i > 0 && step.variant == p.steps[i-1].variant {
			*step = p.steps[i-1]
			step.isRepeat = true
			continue
		}
		if step.function, step.isLoaded, err = l.device.modules.Lookup(step.id(), &step.specialization); err != nil {
			return new(step.specialization), err
		}
		isComplete = isComplete && step.isLoaded
	}
	if !isComplete {
		if failed, err := p.loadMissing(l); err != nil {
			return failed, err
		}
	}
	p.device = l.device
	return nil, nil
}

// loadMissing is for the steps whose code the device lacks.
func (p *loadedPlan) loadMissing(l loader) (failed *specialization, err error) {
	var missing []*missingCode
	byVariant := map[codegen.Variant]*missingCode{}
	for i := range p.steps {
		switch step := &p.steps[i]; {
		case step.isLoaded || step.isRepeat:
		case byVariant[step.variant] == nil:
			code := &missingCode{specialization: step.specialization}
			byVariant[step.variant] = code
			missing = append(missing, code)
		default:
			byVariant[step.variant].laterUses++
		}
	}
	if code := l.loadAll(missing); code != nil {
		return &code.specialization, code.err
	}
	for i := range p.steps {
		if step := &p.steps[i]; !step.isLoaded {
			step.function, step.isLoaded = byVariant[step.variant].function, true
		}
	}
	return nil, nil
}
