// Package cache keeps compiled kernels in memory and on disk. It sits between
// rendering and launching: given source, it returns code that was compiled
// earlier, and calls the compiler only when it has none.
//
// The folder is safe to delete at any time and to share between processes. Any
// fault in it costs a compile, never an error. Its entries are code that will be
// run, so only trusted users should be able to write there.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/singleflight"
)

// Key says which compiled code would do.
type Key struct {
	Source  string
	Options string   // the compiler options that change results
	Targets []string // the kinds of code that the caller can load, best first
}

// Entry is compiled code. Callers share Code, and must not change it.
type Entry struct {
	Target   string // such as "sm_90"
	Compiler string // such as "NVRTC 12.9"
	Code     []byte
}

// Cache holds entries by the hash of their source, options and target. It is
// safe for concurrent use, and needs no closing.
type Cache struct {
	dir      string
	compiles singleflight.Group

	mu     sync.Mutex
	memory map[string]*Entry // by file name
}

// DefaultDir returns the folder gpuelem in the user's cache folder, or "" if the
// user has none.
func DefaultDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "gpuelem")
}

// Open returns a cache in dir, which is created when the first entry is stored.
// If dir is "" or cannot be written, new entries are kept in memory alone.
func Open(dir string) *Cache {
	return &Cache{dir: dir, memory: make(map[string]*Entry)}
}

// Dir returns the folder that the cache was opened with.
func (c *Cache) Dir() string { return c.dir }

// Load returns the best entry for key that accept takes, looking for each target
// in memory and then on disk. If there is none, it stores what compile returns,
// and fails if compile does or if accept refuses that too.
//
// Racing callers share one compile, but each one's own accept sees the entry that
// it gets. A failed compile is not remembered.
func (c *Cache) Load(key Key, compile func() (Entry, error), accept func(Entry) error) (Entry, error) {
	var names []string
	var refused []*Entry
	for _, target := range key.Targets {
		s := newSlot(key, target)
		names = append(names, s.name)
		if e := c.recall(s.name); e != nil {
			if accept(*e) == nil {
				return *e, nil
			}
			refused = append(refused, e)
		}
		if e := c.read(s); e != nil && accept(*e) == nil {
			c.remember(s.name, e)
			return *e, nil
		}
	}

	for {
		shared, err, _ := c.compiles.Do(fmt.Sprint(names), func() (any, error) {
			// Another caller's compile may have ended since the search above.
			for _, name := range names {
				if e := c.recall(name); e != nil && !slices.Contains(refused, e) {
					return e, nil
				}
			}
			return c.build(key, compile)
		})
		if err != nil {
			return Entry{}, err
		}
		e := shared.(*Entry)
		if slices.Contains(refused, e) {
			continue // the caller that we waited for was content with it, and did not compile
		}
		if err := accept(*e); err != nil {
			return Entry{}, err
		}
		return *e, nil
	}
}

// build compiles an entry and stores it.
func (c *Cache) build(key Key, compile func() (Entry, error)) (*Entry, error) {
	e, err := compile()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(key.Targets, e.Target) {
		return nil, fmt.Errorf("the compiler built for target %q, but one of %q was asked for", e.Target, key.Targets)
	}
	s := newSlot(key, e.Target)
	c.remember(s.name, &e)
	c.write(s, &e)
	return &e, nil
}

func (c *Cache) recall(name string) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.memory[name]
}

func (c *Cache) remember(name string, e *Entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.memory[name] = e
}

// read returns the slot's entry from disk, or nil if there is no sound one.
func (c *Cache) read(s slot) *Entry {
	if c.dir == "" {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(c.dir, s.name))
	if err != nil {
		return nil
	}
	return s.decode(data)
}

// write stores an entry if it can: a failure only costs a later process a compile.
func (c *Cache) write(s slot, e *Entry) {
	if c.dir == "" || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	_ = renameio.WriteFile(filepath.Join(c.dir, s.name), s.encode(e), 0o644, renameio.WithTempDir(c.dir))
}
