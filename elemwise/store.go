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
)

// store gets the code for a source: from the bundle, the disk or else the compiler.
type store struct {
	bundle   *cache.Bundle // may be nil
	folder   *cache.Folder // may be nil
	compiler driver.Compiler
	events

	putErr atomic.Pointer[error] // why the folder first failed to take an entry
}

func (s *store) key(u *unit, source, target string) cache.Key {
	return cache.Key{Source: source, Options: s.compiler.Options(u.program.options.FastMath), Target: target}
}

// fetch returns the code for the best target that accept takes. No fault in the
// folder is an error, and only a miss loads the compiler.
func (s *store) fetch(u *unit, source string, accept func(cache.Entry) error) (cache.Entry, error) {
	var passedOver error // which explains a miss, if there is then no compiler
	for _, target := range s.compiler.Targets() {
		for _, place := range [...]event{bundleHit, diskHit} {
			e, found, err := s.look(place, s.key(u, source, target))
			if found {
				err = accept(e)
			}
			if found && err == nil {
				s.note(place, slog.LevelDebug, u, slog.String("target", target))
				return e, nil
			}
			if err != nil {
				s.log.Warn("passed over compiled code", "kernel", u.program.label, "target", target, "error", err)
				passedOver = fmt.Errorf("its code for %s could not be used: %w", target, err)
			}
		}
	}
	e, err := s.compile(u, source)
	if err != nil {
		return e, errors.Join(err, passedOver)
	}
	return e, accept(e)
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

func (s *store) compile(u *unit, source string) (cache.Entry, error) {
	start := time.Now()
	image, err := s.compiler.Compile(source, u.program.options.FastMath)
	if err != nil {
		return cache.Entry{}, codegen.Locate(err, source)
	}
	s.note(compiled, slog.LevelInfo, u, slog.String("target", image.Target), slog.Duration("took", time.Since(start)))

	e := cache.Entry{Key: s.key(u, source, image.Target), Compiler: image.Compiler, Code: image.Code, Name: u.program.label, Variant: u.describe()}
	if s.folder != nil {
		if err := s.folder.Put(e); err != nil && s.putErr.CompareAndSwap(nil, &err) {
			s.log.Warn("cannot write to the cache", "error", err)
		}
	}
	return e, nil
}

func isNoCompiler(err error) bool {
	_, ok := errors.AsType[driver.NoCompilerError](err)
	return ok
}
