package elemwise

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/jit"
)

// loader gets the code of a program's variants for one call.
type loader struct {
	device      *Device
	program     *program
	binding     *binding     // to write the call down
	entryWriter *entryWriter // may be nil
	isStaged    bool
}

// missingCode is a variant that a plan needs, and that its device has not loaded.
type missingCode struct {
	specialization
	laterUses int // which count as memory hits

	source   string
	function driver.Function
	err      error
}

// loadAll renders and loads some variants side by side. It returns the first that failed, or nil.
func (l loader) loadAll(missing []*missingCode) (failed *missingCode) {
	if failed := inParallel(missing, l.render); failed != nil {
		return failed
	}
	if l.entryWriter != nil {
		l.record(missing)
	}
	return inParallel(missing, l.load)
}

// inParallel calls f for each, on all cores, and starts no more once one has failed. They
// start in order, so the first to fail is the same as it would be on one core.
func inParallel(missing []*missingCode, f func(*missingCode) error) (failed *missingCode) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(missing)); i = next.Add(1) - 1 {
			code := missing[i]
			code.err = f(code)
			if code.err != nil {
				next.Store(int64(len(missing)))
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(missing)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if i := slices.IndexFunc(missing, func(code *missingCode) bool { return code.err != nil }); i >= 0 {
		return missing[i]
	}
	return nil
}

func (l loader) render(code *missingCode) (err error) {
	code.source, err = l.program.Source(code.variant)
	return err
}

// record writes the call down for each variant. Stages share one entry, since each costs a check of the whole body.
func (l loader) record(missing []*missingCode) {
	sources := make([]string, len(missing))
	for i, code := range missing {
		sources[i] = code.source
	}
	if l.isStaged {
		sources = []string{strings.Join(sources, "")}
	}
	for _, source := range sources {
		l.entryWriter.add(l.binding.entry(source))
	}
}

func (l loader) load(code *missingCode) (err error) {
	s := &code.specialization
	code.function, err = l.device.modules.Load(s.id(), jit.Source{Kernel: s, Text: code.source})
	if jit.IsNoCompiler(err) && s.IsGeneric() {
		entry := strings.TrimSpace(l.binding.entry(code.source).String())
		return errs.Newf(ErrNotWarmed, "kernel %q was not warmed for these types, and cannot be compiled: %w\n"+
			"Add this to the file that `gpuelem warm` reads:\n\n%s", s.Name(), err, entry)
	}
	if err != nil {
		return err
	}
	for range code.laterUses {
		l.device.codeCache.NoteMemoryHit(s)
	}
	return nil
}
