package elemwise

import (
	"log/slog"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
)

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

// isLoaded reports whether the code of the last call serves this one too.
func (c *call) isLoaded() bool {
	if c.loaded.device != c.device || len(c.loaded.steps) != len(c.plan.Steps) {
		return false
	}
	for i := range c.plan.Steps {
		if step := &c.loaded.steps[i]; step.program != c.program || step.variant != c.plan.Steps[i].Variant {
			return false
		}
	}
	return true
}

// load gets the code of the plan's steps. If a tuned variant cannot be had, it plans and
// loads the generic ones, which is what lets a warmed kernel run on every layout.
func (c *call) load() error {
	m := &c.device.modules
	if c.isLoaded() {
		for i := range c.loaded.steps {
			if step := &c.loaded.steps[i]; !step.isRepeat {
				m.store.note(memoryHit, slog.LevelDebug, &step.specialization)
			}
		}
		return nil
	}
	m.keepFor(c.program)
	tuned, err := c.loadSteps(c.device.entryWriter)
	if !isNoCompiler(err) || tuned.isGeneric() {
		return err
	}

	c.Generic = true
	if err := c.makePlan(); err != nil {
		return err
	}
	if _, err := c.loadSteps(nil); err != nil {
		return err
	}
	level := slog.LevelDebug
	if m.giveUp(tuned) {
		level = slog.LevelWarn
	}
	m.store.note(fellBack, level, tuned)
	return nil
}

// loadSteps fills in c.loaded, or returns the first variant that cannot be loaded.
func (c *call) loadSteps(r *entryWriter) (failed *specialization, err error) {
	l := &c.loaded
	l.device, l.steps = nil, l.steps[:0]
	for i := range c.plan.Steps {
		l.steps = append(l.steps, loadedStep{specialization: specialization{c.program, c.plan.Steps[i].Variant}})
		step := &l.steps[i]
		if i > 0 && step.variant == l.steps[i-1].variant {
			step.function, step.isRepeat = l.steps[i-1].function, true
		} else if step.function, err = c.loadVariant(&step.specialization, r); err != nil {
			return new(step.specialization), err
		}
	}
	l.device = c.device
	return nil, nil
}

func (c *call) loadVariant(u *specialization, r *entryWriter) (driver.Function, error) {
	m := &c.device.modules
	function, known := m.bySpecialization.get(u.id())
	switch {
	case !known:
		return c.loadNew(u, r)
	case function == unobtainable:
		return 0, errUnobtainable
	}
	m.store.note(memoryHit, slog.LevelDebug, u)
	return function, nil
}

// loadNew is for a variant that this device has not run.
func (c *call) loadNew(u *specialization, r *entryWriter) (driver.Function, error) {
	source, err := u.program.Source(u.variant)
	if err != nil {
		return 0, err
	}
	if r != nil {
		r.add(c.entry(source))
	}
	handle, err := c.device.modules.load(u, source)
	if isNoCompiler(err) && u.isGeneric() {
		return 0, errs.Newf(ErrNotWarmed, "kernel %q was not warmed for these types, and cannot be compiled: %w\n"+
			"Add this to the file that `gpuelem warm` reads:\n\n%s", u.program.label, err, strings.TrimSpace(c.entry(source).String()))
	}
	return handle, err
}
