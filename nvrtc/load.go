package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gpuelem/gpuelem/internal/native"
)

// oldestMajor is the first CUDA release that this package supports.
const oldestMajor = 12

// load opens a file, or a name on the loader's path, and checks that it will
// serve. A refused library is not unloaded: its initializers have run, and may
// have left pointers to its code behind.
func load(name string, config Config) (*Library, error) {
	handle, err := native.Open(name)
	if err != nil {
		return nil, err
	}
	l := &Library{path: fileOf(handle, name)}
	if err := l.prepare(handle, config); err != nil {
		return nil, fmt.Errorf("%s: %w", l.path, err)
	}
	return l, nil
}

func (l *Library) prepare(handle native.Library, config Config) (err error) {
	if l.api, err = bind(handle); err != nil {
		return err
	}
	if l.version, l.archs, err = l.api.describe(); err != nil {
		return err
	}
	switch {
	case l.version.Major < oldestMajor:
		return fmt.Errorf("it is NVRTC %s, and %d.0 or later is needed", l.version, oldestMajor)
	case config.MaxMajor > 0 && l.version.Major > config.MaxMajor:
		return fmt.Errorf("it is NVRTC %s, which is too new for a CUDA %d driver", l.version, config.MaxMajor)
	case len(config.Archs) > 0 && slices.Min(config.Archs) < l.archs[0]:
		return fmt.Errorf("it is NVRTC %s, which starts at sm_%d and so cannot compile for sm_%d",
			l.version, l.archs[0], slices.Min(config.Archs))
	}
	return l.loadBuiltins()
}

// hasCubinsFor reports whether the library makes a cubin that each GPU can load: one of its
// own major version, up to its own minor.
func (l *Library) hasCubinsFor(gpus []int) bool {
	for _, gpu := range gpus {
		if !slices.ContainsFunc(l.archs, func(arch int) bool { return arch/10 == gpu/10 && arch <= gpu }) {
			return false
		}
	}
	return true
}

// loadBuiltins loads NVRTC's companion library by its path. NVRTC asks for it by
// name alone at the first compile, and the loader then finds it already there.
func (l *Library) loadBuiltins() error {
	name := "libnvrtc-builtins.so." + l.version.String()
	for _, path := range []string{
		filepath.Join(filepath.Dir(l.path), name),
		filepath.Join(filepath.Dir(followLinks(l.path)), name),
		name,
	} {
		if _, err := native.Open(path); err == nil {
			return nil
		}
	}
	return errors.New("it needs " + name + " in the same folder")
}

// fileOf asks the loader which file it opened for name.
func fileOf(handle native.Library, name string) string {
	symbol, err := handle.Symbol("nvrtcVersion")
	if err != nil || filepath.IsAbs(name) {
		return name
	}
	return cmp.Or(native.FileOf(symbol), name)
}

// followLinks returns the file that path leads to, or path if there is none.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
