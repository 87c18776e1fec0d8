package elemwise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/driver/cpu"
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/jit"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// WarmConfig says what [KernelFile.Warm] compiles for. The zero value warms the cache
// for the device "auto" or, if the file is a bundle, for that bundle's architectures.
type WarmConfig struct {
	// Archs lists architectures, none of which need be present: "sm_90", "compute_90"
	// for PTX, or "cpu".
	Archs []string
	// Device names a device, as for [Open], whose architecture is added to Archs.
	Device string
	// Bundle is the path of a bundle to write. Unless Archs has some PTX, the bundle
	// also gets that of its oldest GPU, which later ones can load.
	//
	// If the device "auto" alone chooses the architecture, it is an error that it finds no
	// GPU, or that the bundle at this path has code for other architectures.
	Bundle string
	// Progress is called after each variant and architecture, by one goroutine at a time.
	Progress func(done, total int)
}

// WarmReport says what [KernelFile.Warm] did.
type WarmReport struct {
	Archs    []string // that were compiled for, with any PTX that a bundle was given
	Fallback bool     // the architecture is the CPU's because "auto" found no GPU

	Compiled, Cached int // variants for each architecture, that were new or already there
	Failed           int // kernels
}

// Warm compiles the file's kernels into the cache, on all cores, so that each then
// runs on any layout of its types with no compiler. docs/deployment.md lists the variants.
//
// It carries on past a kernel that fails. The error then has all such, and no bundle is
// written. Of the options, it heeds those for the cache, NVRTC and the logger.
func (f *KernelFile) Warm(ctx context.Context, config WarmConfig, options ...DeviceOption) (WarmReport, error) {
	if f == nil || f.file == nil {
		return WarmReport{}, errNoKernelFile
	}
	s, err := newSettings(options)
	if err != nil {
		return WarmReport{}, err
	}
	w := &warmer{config: config, failed: map[*kernelfile.Entry]error{}}
	if err := w.prepare(s, f.file.Targets); err != nil {
		return WarmReport{}, err
	}
	if w.plan, err = f.plan(); err != nil {
		return WarmReport{}, err
	}

	err = w.compile(ctx)
	failures := errors.Join(w.tally()...)
	if err := errors.Join(f.withWayToMend(failures), err); err != nil {
		return w.report, err
	}
	if config.Bundle != "" {
		w.bundle.Targets = w.report.Archs
		return w.report, f.writeBundle(config.Bundle, &w.bundle)
	}
	return w.report, w.checkKept(s)
}

// warmer is the state of one Warm.
type warmer struct {
	config     WarmConfig
	codeCaches []*jit.CodeCache // one for each target
	plan       *warmPlan
	report     WarmReport

	mu     sync.Mutex
	done   int
	keys   []cache.Key // of all that should now be in the cache
	bundle cache.Bundle
	failed map[*kernelfile.Entry]error
}

// prepare refuses what cannot work before any time is spent, and makes the code caches.
func (w *warmer) prepare(s *settings, bundled []string) error {
	folder := s.folder()
	if w.config.Bundle != "" {
		if err := checkBundlePath(w.config.Bundle); err != nil {
			return err
		}
	} else if folder == nil {
		return errs.Newf(ErrArgs, "there is no cache folder to warm: set GPUELEM_CACHE_DIR, or write a bundle")
	}
	compilers, err := w.compilers(s.nvrtc, bundled)
	for _, compiler := range compilers {
		w.codeCaches = append(w.codeCaches, &jit.CodeCache{Compiler: compiler, Folder: folder, Log: s.log})
		w.report.Archs = append(w.report.Archs, compiler.Targets()[0])
	}
	if err == nil && w.bundleNamesNoArch() {
		return checkNoArchIsLost(w.config.Bundle, w.report.Archs)
	}
	return err
}

// bundleNamesNoArch reports whether a bundle is to be written, with neither architectures nor a device asked for.
func (w *warmer) bundleNamesNoArch() bool {
	return w.config.Bundle != "" && len(w.config.Archs) == 0 && cmp.Or(w.config.Device, "auto") == "auto"
}

// compilers returns one for each target.
func (w *warmer) compilers(nvrtc string, bundled []string) ([]driver.Compiler, error) {
	archs, forBundle := slices.Clone(w.config.Archs), w.config.Bundle != ""
	if len(archs) == 0 && w.config.Device == "" {
		archs = stillSupported(bundled)
	}
	if len(archs) == 0 || w.config.Device != "" {
		b, err := openBackend(w.config.Device, nvrtc)
		if err == nil {
			err = b.driver.Close()
		}
		if err != nil {
			return nil, err
		}
		if w.bundleNamesNoArch() && b.info.Fallback {
			return nil, errs.Newf(ErrNoGPU, "there is no GPU here to take the bundle's architecture from: "+
				"name it with --arch (in Go, WarmConfig.Archs), such as sm_90, or cpu for the CPU device")
		}
		w.report.Fallback = b.info.Fallback
		if len(archs) == 0 && !forBundle {
			return []driver.Compiler{b.compiler}, nil // which knows what else the device can load
		}
		archs = append(archs, b.compiler.Targets()[0])
	}

	host := cpu.NewCompiler()
	isHost := func(arch string) bool { return arch == "cpu" || arch == host.Targets()[0] }
	gpus := slices.DeleteFunc(slices.Clone(archs), isHost)
	targets, err := cuda.ParseTargets(gpus, forBundle)
	if err != nil {
		return nil, errs.Mark(err, ErrDeviceName)
	}
	compilers := cuda.Compilers(targets, nvrtc)
	if len(gpus) < len(archs) {
		compilers = append(compilers, host)
	}
	return compilers, nil
}

// stillSupported drops a bundle's targets that are too old to be opened, unless it has no others.
func stillSupported(bundled []string) []string {
	if targets := slices.DeleteFunc(slices.Clone(bundled), cuda.IsTooOld); len(targets) > 0 {
		return targets
	}
	return slices.Clone(bundled)
}

// compile gets each source's code for each target. It stops only for what would fail them all.
func (w *warmer) compile(ctx context.Context) error {
	all, stopped := errgroup.WithContext(ctx)
	all.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(w.plan.sources) && stopped.Err() == nil; i++ {
		for _, c := range w.codeCaches {
			all.Go(func() error {
				source := &w.plan.sources[i]
				e, err := c.Fetch(source.forJIT(), w.accepter(c))
				if err != nil && (jit.IsNoCompiler(err) || source.entry == nil) {
					return err
				}
				w.finish(c, source, e, err)
				return nil
			})
		}
	}
	return cmp.Or(all.Wait(), ctx.Err())
}

// accepter keeps another compiler's cached code out of a bundle, whose bytes would
// otherwise depend on the cache's history.
func (w *warmer) accepter(c *jit.CodeCache) func(cache.Entry) error {
	return func(e cache.Entry) error {
		if w.config.Bundle != "" {
			if name, _, err := c.Compiler.Describe(); err == nil && name != e.Compiler {
				return fmt.Errorf("it is from %s, and the bundle is built with %s", e.Compiler, name)
			}
		}
		return nil
	}
}

func (w *warmer) finish(c *jit.CodeCache, source *warmSource, e cache.Entry, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.failed[source.entry] = err
	} else {
		w.keep(e)
		if substitute, ok := c.PutSubstitute(source.forJIT(), e); ok {
			w.keep(substitute)
		}
	}
	w.done++
	if w.config.Progress != nil {
		w.config.Progress(w.done, len(w.plan.sources)*len(w.codeCaches))
	}
}

func (w *warmer) keep(e cache.Entry) {
	if w.config.Bundle != "" {
		w.bundle.Add(e)
	} else {
		w.keys = append(w.keys, e.Key)
	}
}

// tally fills the report's counts in, and returns an error for each kernel that failed.
func (w *warmer) tally() []error {
	failures := w.plan.failures
	for _, source := range w.plan.sources {
		if err := w.failed[source.entry]; err != nil {
			failures = append(failures, source.entry.Locate(err))
			delete(w.failed, source.entry)
		}
	}
	for _, c := range w.codeCaches {
		w.report.Compiled += int(c.Stats().Compiles)
		w.report.Cached += int(c.Stats().DiskHits)
	}
	w.report.Failed = len(failures)
	return failures
}

// checkKept makes an error of what a running program shrugs off: a cache that lost entries.
func (w *warmer) checkKept(settings *settings) error {
	for _, c := range w.codeCaches {
		if err := c.PutError(); err != nil {
			return fmt.Errorf("the cache in %s could not be written: %w", settings.cacheDir, err)
		}
	}
	if lost := slices.DeleteFunc(slices.Clone(w.keys), w.codeCaches[0].Folder.Has); len(lost) > 0 {
		return fmt.Errorf("the cache in %s dropped %d of the %d entries: "+
			"unless it was pruned meanwhile, its size cap of %d bytes is too small",
			settings.cacheDir, len(lost), len(w.keys), settings.cacheSize)
	}
	return nil
}
