package elemwise

import (
	"log/slog"
	"strings"

	"github.com/gpuelem/gpuelem/internal/driver"
)

// loadedFunction is one variant of a program, ready to launch on one device.
type loadedFunction struct {
	device *Device
	unit
	handle driver.Function
}

// load makes c.function the planned variant. If that cannot be had, it plans and
// loads the generic one, which is what lets a warmed kernel run on every layout.
func (c *call) load() error {
	m, f := &c.device.modules, &c.function
	if f.device == c.device && f.program == c.program && f.variant == c.launch.Variant {
		m.store.note(memoryHit, slog.LevelDebug, &f.unit)
		return nil
	}
	if f.device != c.device || f.program != c.program {
		m.keepFor(c.program)
	}
	err := c.loadPlanned(c.device.recorder)
	if f.isGeneric() || !isNoCompiler(err) {
		return err
	}

	tuned := f.unit
	c.generic = true
	if err := c.plan(); err != nil {
		return err
	}
	if err := c.loadPlanned(nil); err != nil {
		return err
	}
	level := slog.LevelDebug
	if m.giveUp(&tuned) {
		level = slog.LevelWarn
	}
	m.store.note(fellBack, level, &tuned)
	return nil
}

func (c *call) loadPlanned(r *recorder) (err error) {
	m, f := &c.device.modules, &c.function
	*f = loadedFunction{unit: unit{c.program, c.launch.Variant}}
	handle, known := m.byUnit.get(f.id())
	switch {
	case !known:
		handle, err = c.loadNew(r)
	case handle == unobtainable:
		err = errUnobtainable
	default:
		m.store.note(memoryHit, slog.LevelDebug, &f.unit)
	}
	if err == nil {
		f.device, f.handle = c.device, handle
	}
	return err
}

// loadNew is for a variant that this device has not run.
func (c *call) loadNew(r *recorder) (driver.Function, error) {
	u := &c.function.unit
	source, err := u.program.Source(u.variant)
	if err != nil {
		return 0, err
	}
	if r != nil {
		r.add(c.entry(source))
	}
	handle, err := c.device.modules.load(u, source)
	if isNoCompiler(err) && u.isGeneric() {
		return 0, errorf(ErrNotWarmed, "kernel %q was not warmed for these types, and cannot be compiled: %w\n"+
			"Add this to the file that `gpuelem warm` reads:\n\n%s", u.program.label, err, strings.TrimSpace(c.entry(source).String()))
	}
	return handle, err
}
