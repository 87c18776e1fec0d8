package elemwise

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// openBundle gives the store the bundle that the settings name, if any.
func (s *store) openBundle(settings *settings) error {
	if settings.bundleName == "" {
		return nil
	}
	r, err := settings.openBundle()
	if err != nil {
		return fmt.Errorf("opening the bundle: %w", err)
	}
	defer r.Close() //nolint:errcheck // only read
	if s.bundle, err = cache.ReadBundle(r); err != nil {
		return fmt.Errorf("bundle %s: %w; get a whole copy, or build it again with `gpuelem warm`", settings.bundleName, err)
	}

	// Only a bundle that falls short is reason to look for the compiler.
	shortfall := s.checkBundle(settings.bundleName)
	if shortfall == nil {
		return nil
	}
	_, _, err = s.compiler.Describe()
	switch {
	case err == nil:
		s.log.Warn("kernels will be compiled despite the bundle", "error", shortfall)
	case !errors.Is(shortfall, errOtherFlags):
		return errs.Newf(ErrNotWarmed, "%w\nIts kernels cannot be compiled here: %w", shortfall, err)
	}
	return nil
}

// errOtherFlags marks a bundle that serves only where there is no compiler.
var errOtherFlags = errors.New("was built with other flags in CXX")

// imageChecker is a compiler that can tell that its device would refuse some code.
type imageChecker interface{ CheckImage(driver.Image) error }

// checkBundle renders the bundle's kernels again, and looks for the code of each.
// Unlike a version number, that cannot miss a change to the generator.
func (s *store) checkBundle(name string) error {
	targets := slices.DeleteFunc(s.compiler.Targets(), func(target string) bool { return !slices.Contains(s.bundle.Targets, target) })
	if len(targets) == 0 {
		return fmt.Errorf("bundle %s has no code for %s, only for %s: build it again with that in --arch",
			name, s.compiler.Targets()[0], strings.Join(s.bundle.Targets, ", "))
	}
	f, err := newKernelFile(kernelfile.InBundle(name, s.bundle))
	if err != nil {
		return err
	}
	plan, err := f.plan()
	if err != nil {
		return err
	}
	// An entry that this release refuses costs only its own kernel, whose calls return the same error.
	if err := errors.Join(plan.failures...); err != nil {
		s.log.Warn("the bundle has entries that cannot be used", "error", f.withWayToMend(err))
	}

	var shortfall error
	var sample cache.Entry
	inBundle := func(key cache.Key) (found bool) {
		sample, found = s.bundle.Get(key)
		return found
	}
	for _, source := range plan.sources {
		switch {
		case inBundle(s.key(&source.specialization, source.text, targets[0])):
		case slices.ContainsFunc(s.substitutes(&source.specialization, source.text), inBundle):
			shortfall = fmt.Errorf("bundle %s %w", name, errOtherFlags)
		default:
			return fmt.Errorf("bundle %s is stale, as another release of gpuelem built it: "+
				"build it again with this one, by `gpuelem warm FILE --bundle FILE`", name)
		}
	}
	// One compiler built all of a bundle's code.
	if checker, ok := s.compiler.(imageChecker); ok {
		if err := checker.CheckImage(driver.Image{Target: sample.Target, Compiler: sample.Compiler, Code: sample.Code}); err != nil {
			return fmt.Errorf("bundle %s is too new for the driver: %w", name, err)
		}
	}
	return shortfall
}
