package jit

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// OpenBundle makes the bundle in r the first place to look for code. It refuses one that falls short
// where there is no compiler. render returns the sources that the bundle should have code for.
func (c *CodeCache) OpenBundle(name string, r io.Reader, render func(*cache.Bundle) ([]Source, error)) (err error) {
	if c.bundle, err = cache.ReadBundle(r); err != nil {
		return fmt.Errorf("bundle %s: %w; get a whole copy, or build it again with `gpuelem warm`", name, err)
	}

	// Only a bundle that falls short is reason to look for the compiler.
	shortfall := c.checkBundle(name, render)
	if shortfall == nil {
		return nil
	}
	_, _, err = c.Compiler.Describe()
	switch {
	case err == nil:
		c.Log.Warn("kernels will be compiled despite the bundle", "error", shortfall)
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
func (c *CodeCache) checkBundle(name string, render func(*cache.Bundle) ([]Source, error)) error {
	isMissing := func(target string) bool { return !slices.Contains(c.bundle.Targets, target) }
	targets := slices.DeleteFunc(c.Compiler.Targets(), isMissing)
	if len(targets) == 0 {
		return fmt.Errorf("bundle %s has no code for %s, only for %s: build it again with that in --arch",
			name, c.Compiler.Targets()[0], strings.Join(c.bundle.Targets, ", "))
	}
	sources, err := render(c.bundle)
	if err != nil {
		return err
	}

	var shortfall error
	var sample cache.Entry
	inBundle := func(key cache.Key) (found bool) {
		sample, found = c.bundle.Get(key)
		return found
	}
	for _, src := range sources {
		switch {
		case inBundle(c.key(src, targets[0])):
		case slices.ContainsFunc(c.substitutes(src), inBundle):
			shortfall = fmt.Errorf("bundle %s %w", name, errOtherFlags)
		default:
			return fmt.Errorf("bundle %s is stale, as another release of gpuelem built it: "+
				"build it again with this one, by `gpuelem warm FILE --bundle FILE`", name)
		}
	}
	// One compiler built all of a bundle's code.
	if checker, ok := c.Compiler.(imageChecker); ok {
		image := driver.Image{Target: sample.Target, Compiler: sample.Compiler, Code: sample.Code}
		if err := checker.CheckImage(image); err != nil {
			return fmt.Errorf("bundle %s is too new for the driver: %w", name, err)
		}
	}
	return shortfall
}
