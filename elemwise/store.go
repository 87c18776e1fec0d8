package elemwise

import (
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/codegen"
	"github.com/gpuelem/gpuelem/internal/driver"
	"github.com/gpuelem/gpuelem/internal/errs"
)

// store gets the code for a source: from the bundle, the disk or else the compiler.
type store struct {
	bundle   *cache.Bundle // may be nil
	folder   *cache.Folder // may be nil
	compiler driver.Compiler
	events

	putErr atomic.Pointer[error] // why the folder first failed to take an entry
}

func (s *store) key(u *specialization, source, target string) cache.Key {
	return cache.Key{Source: source, Options: s.compiler.Options(u.program.options.FastMath), Target: target}
}

// configurable is a compiler whose Options include flags of the user's, from CXX.
type configurable interface {
	OptionsWithoutUserFlags(fastMath bool) string
}

// substitutes returns the keys of code that was built with no flags of the user's, and of code
// that was warmed with any. They serve where there is no compiler, as CXX then says nothing of
// how the code was built. A GPU's code has no substitutes.
func (s *store) substitutes(u *specialization, source string) []cache.Key {
	c, ok := s.compiler.(configurable)
	if !ok {
		return nil
	}
	plain := cache.Key{Source: source, Options: c.OptionsWithoutUserFlags(u.program.options.FastMath), Target: s.compiler.Targets()[0]}
	anyFlags := plain
	anyFlags.Options += "\nwarmed with any flags"
	return []cache.Key{plain, anyFlags}
}

// fetch returns the code for the best target that accept takes. No fault in the
// folder is an error, and only a miss loads the compiler.
func (s *store) fetch(u *specialization, source string, accept func(cache.Entry) error) (cache.Entry, error) {
	var keys []cache.Key
	for _, target := range s.compiler.Targets() {
		keys = append(keys, s.key(u, source, target))
	}
	e, found, passedOver := s.find(u, keys, accept)
	if found || isDevicesFault(passedOver) {
		return e, passedOver
	}
	e, err := s.compile(u, source)
	if err == nil {
		return e, accept(e)
	}
	if !isNoCompiler(err) {
		return e, errors.Join(err, passedOver)
	}

	e, found, refusal := s.find(u, s.substitutes(u, source), accept)
	if found || isDevicesFault(refusal) {
		return e, refusal
	}
	if refusal != nil {
		passedOver = refusal
	}
	if passedOver != nil && u.isGeneric() {
		// No other variant can stand in for this one, and the cause is not that nobody warmed it.
		return e, errs.Newf(ErrNotWarmed, "kernel %q: %w\nIt cannot be compiled again here: %s", u.program.label, passedOver, err.Error())
	}
	return e, errors.Join(err, passedOver)
}

// find returns the first stored code that accept takes. If there is none, the error says why
// the last was passed over, or is nil if none was.
func (s *store) find(u *specialization, keys []cache.Key, accept func(cache.Entry) error) (_ cache.Entry, found bool, passedOver error) {
	for _, key := range keys {
		for _, place := range [...]event{bundleHit, diskHit} {
			e, found, err := s.look(place, key)
			if found {
				err = accept(e)
			}
			switch {
			case found && err == nil:
				s.note(place, slog.LevelDebug, u, slog.String("target", key.Target))
				return e, true, nil
			case isDevicesFault(err):
				return cache.Entry{}, false, err
			case err != nil:
				s.log.Warn("passed over compiled code", "kernel", u.program.label, "target", key.Target, "error", err)
				passedOver = fmt.Errorf("its code for %s could not be used: %w", key.Target, err)
			}
		}
	}
	return cache.Entry{}, false, passedOver
}

// isDevicesFault reports whether any other code would have failed to load too.
func isDevicesFault(err error) bool {
	return errors.Is(err, ErrOutOfMemory) || errors.Is(err, ErrBroken)
}

// look returns an error only for an entry that is there and damaged.
func (s *store) look(place event, key cache.Key) (e cache.Entry, found bool, err error) {
	switch {
	case place == bundleHit && s.bundle != nil:
		e, found = s.bundle.Get(key)
	case place == diskHit && s.folder != nil:
		if e, err = s.folder.Get(key); errors.Is(err, cache.ErrDamaged) {
			return e, false, err
		}
		found = err == nil
	}
	return e, found, nil
}

func (s *store) compile(u *specialization, source string) (cache.Entry, error) {
	start := time.Now()
	image, err := s.compiler.Compile(source, u.program.options.FastMath)
	if err != nil {
		return cache.Entry{}, codegen.Locate(err, source)
	}
	s.note(compiled, slog.LevelInfo, u, slog.String("target", image.Target), slog.Duration("took", time.Since(start)))

	e := cache.Entry{Key: s.key(u, source, image.Target), Compiler: image.Compiler, Code: image.Code, Name: u.program.label, Variant: u.describe()}
	s.put(e)
	return e, nil
}

func (s *store) put(e cache.Entry) {
	if s.folder == nil {
		return
	}
	if err := s.folder.Put(e); err != nil && s.putErr.CompareAndSwap(nil, &err) {
		s.log.Warn("cannot write to the cache", "error", err)
	}
}

func isNoCompiler(err error) bool {
	_, ok := errors.AsType[driver.NoCompilerError](err)
	return ok
}
