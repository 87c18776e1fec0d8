package jit

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// CodeCache gets the code for a source: from the bundle, the disk or else the compiler.
// Goroutines may share it, once any bundle is open.
type CodeCache struct {
	Compiler driver.Compiler
	Folder   *cache.Folder // may be nil
	Log      *slog.Logger

	bundle *cache.Bundle // may be nil
	counts [len(eventMessages)]atomic.Int64
	putErr atomic.Pointer[error]
}

func (c *CodeCache) key(src Source, target string) cache.Key {
	return cache.Key{Source: src.Text, Options: c.Compiler.Options(src.FastMath(src.Text)), Target: target}
}

// configurable is a compiler whose Options include flags of the user's, from CXX.
type configurable interface {
	OptionsWithoutUserFlags(fastMath bool) string
}

// substitutes returns the keys of code that was built with no flags of the user's, and of code
// that was warmed with any. They serve where there is no compiler, as CXX then says nothing of
// how the code was built. A GPU's code has no substitutes.
func (c *CodeCache) substitutes(src Source) []cache.Key {
	compiler, ok := c.Compiler.(configurable)
	if !ok {
		return nil
	}
	plain := cache.Key{
		Source:  src.Text,
		Options: compiler.OptionsWithoutUserFlags(src.FastMath(src.Text)),
		Target:  c.Compiler.Targets()[0],
	}
	anyFlags := plain
	anyFlags.Options += "\nwarmed with any flags"
	return []cache.Key{plain, anyFlags}
}

// PutSubstitute stores code that was built with CXX's flags once more, so that it is found where
// there is no CXX to name them. It reports false if e needs no such copy.
func (c *CodeCache) PutSubstitute(src Source, e cache.Entry) (cache.Entry, bool) {
	keys := c.substitutes(src)
	if len(keys) == 0 || slices.Contains(keys, e.Key) {
		return cache.Entry{}, false
	}
	e.Key = keys[len(keys)-1]
	c.put(e)
	return e, true
}

// Fetch returns the code for the best target that accept takes. No fault in the
// folder is an error, and only a miss loads the compiler.
func (c *CodeCache) Fetch(src Source, accept func(cache.Entry) error) (cache.Entry, error) {
	var keys []cache.Key
	for _, target := range c.Compiler.Targets() {
		keys = append(keys, c.key(src, target))
	}
	e, found, passedOver := c.find(src, keys, accept)
	if found || isDevicesFault(passedOver) {
		return e, passedOver
	}
	e, err := c.compile(src)
	if err == nil {
		return e, accept(e)
	}
	if !IsNoCompiler(err) {
		return e, errors.Join(err, passedOver)
	}

	e, found, refusal := c.find(src, c.substitutes(src), accept)
	if found || isDevicesFault(refusal) {
		return e, refusal
	}
	if refusal != nil {
		passedOver = refusal
	}
	if passedOver != nil && src.IsGeneric() {
		// No other variant can stand in for this one, and the cause is not that nobody warmed it.
		return e, errs.Newf(ErrNotWarmed, "kernel %q: %w\nIt cannot be compiled again here: %s",
			src.Name(), passedOver, err.Error())
	}
	return e, errors.Join(err, passedOver)
}

// find returns the first stored code that accept takes. If there is none, the error says why
// the last was passed over, or is nil if none was.
func (c *CodeCache) find(
	k Kernel, keys []cache.Key, accept func(cache.Entry) error,
) (_ cache.Entry, found bool, passedOver error) {
	for _, key := range keys {
		for _, hit := range [...]event{bundleHit, diskHit} {
			e, found, err := c.get(hit, key)
			if found {
				err = accept(e)
			}
			switch {
			case found && err == nil:
				c.note(hit, slog.LevelDebug, k, slog.String("target", key.Target))
				return e, true, nil
			case isDevicesFault(err):
				return cache.Entry{}, false, err
			case err != nil:
				c.Log.Warn("passed over compiled code", "kernel", k.Name(), "target", key.Target, "error", err)
				passedOver = fmt.Errorf("its code for %s could not be used: %w", key.Target, err)
			}
		}
	}
	return cache.Entry{}, false, passedOver
}

// isDevicesFault reports whether any other code would have failed to load too.
func isDevicesFault(err error) bool {
	return errors.Is(err, driver.ErrOutOfMemory) || errors.Is(err, driver.ErrBroken)
}

// get returns an error only for an entry that is there and damaged.
func (c *CodeCache) get(hit event, key cache.Key) (e cache.Entry, found bool, err error) {
	switch {
	case hit == bundleHit && c.bundle != nil:
		e, found = c.bundle.Get(key)
	case hit == diskHit && c.Folder != nil:
		if e, err = c.Folder.Get(key); errors.Is(err, cache.ErrDamaged) {
			return e, false, err
		}
		found = err == nil
	}
	return e, found, nil
}

func (c *CodeCache) compile(src Source) (cache.Entry, error) {
	start := time.Now()
	image, err := c.Compiler.Compile(src.Text, src.FastMath(src.Text))
	if err != nil {
		return cache.Entry{}, src.Locate(err, src.Text)
	}
	c.note(compiled, slog.LevelInfo, src, slog.String("target", image.Target), slog.Duration("took", time.Since(start)))

	e := cache.Entry{
		Key:      c.key(src, image.Target),
		Compiler: image.Compiler,
		Code:     image.Code,
		Name:     src.Name(),
		Variant:  src.Describe(),
	}
	c.put(e)
	return e, nil
}

func (c *CodeCache) put(e cache.Entry) {
	if c.Folder == nil {
		return
	}
	if err := c.Folder.Put(e); err != nil && c.putErr.CompareAndSwap(nil, &err) {
		c.Log.Warn("cannot write to the cache", "error", err)
	}
}

// PutError returns why the folder first failed to take an entry, or nil.
func (c *CodeCache) PutError() error {
	if err := c.putErr.Load(); err != nil {
		return *err
	}
	return nil
}
