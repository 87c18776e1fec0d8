package elemwise

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/replace"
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
	if _, _, err := s.compiler.Describe(); err != nil {
		return errorf(ErrNotWarmed, "%w\nIts kernels cannot be compiled here: %w", shortfall, err)
	}
	s.log.Warn("kernels will be compiled despite the bundle", "error", shortfall)
	return nil
}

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
	current := len(plan.failures) == 0 && !slices.ContainsFunc(plan.sources, func(source warmSource) bool {
		_, found := s.bundle.Get(s.key(&source.unit, source.text, targets[0]))
		return !found
	})
	if !current {
		return fmt.Errorf("bundle %s is stale, as another release of gpuelem built it: "+
			"build it again with this one, by `gpuelem warm FILE --bundle FILE`", name)
	}
	return nil
}

// checkBundlePath refuses to write a bundle over any other kind of file.
func checkBundlePath(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !isBundle(path)) {
		err = errors.New("it is not a bundle, so it is left as it is; delete it first, or choose another name")
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func isBundle(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // only read
	return cache.IsBundle(bufio.NewReader(f))
}

// writeBundle adds the file's definitions to a bundle that has their code, and saves it.
// They are written afresh, so that neither comments nor the way that the file was saved
// change the bundle, and so that they need no other file.
func (f *KernelFile) writeBundle(path string, bundle *cache.Bundle) error {
	var tables []string
	for _, e := range f.file.Entries {
		e, err := e.WithoutFiles()
		if err != nil {
			return e.Locate(err)
		}
		tables = append(tables, e.String())
	}
	bundle.Definitions = strings.Join(tables, "\n")
	err := replace.File(path, func(w io.Writer) error {
		_, err := w.Write(bundle.Bytes())
		return err
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
