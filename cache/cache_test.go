package cache

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
)

var (
	triple = Key{Source: "void k() { out = a*3; }", Options: "--fmad=false", Targets: []string{"sm_86", "sm_80", "compute_80"}}

	errRefused = errors.New("refused")
)

func acceptAll(Entry) error { return nil }

// compiled is what the tests' compiler makes of key.
func compiled(key Key) Entry {
	return Entry{Target: key.Targets[0], Compiler: "test 1.0", Code: []byte(key.Options + " of " + key.Source)}
}

// load checks that c gives key's own code, and reports whether that took a compile.
func load(t *testing.T, c *Cache, key Key) (didCompile bool) {
	t.Helper()
	got, err := c.Load(key, func() (Entry, error) {
		didCompile = true
		return compiled(key), nil
	}, acceptAll)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(compiled(key), got); diff != "" {
		t.Errorf("entry (-want +got):\n%s", diff)
	}
	return didCompile
}

// onlyFile returns the path of the one file that dir must hold.
func onlyFile(t *testing.T, dir string) string {
	t.Helper()
	files, err := os.ReadDir(dir)
	if err != nil || len(files) != 1 {
		t.Fatalf("the folder holds %v (error %v), want one file", files, err)
	}
	return filepath.Join(dir, files[0].Name())
}

func TestEveryPartOfTheKeyCounts(t *testing.T) {
	keys := map[string]Key{
		"same name, other body": {"void k() { out = a-1; }", triple.Options, triple.Targets},
		"changed helper":        {"int helper();" + triple.Source, triple.Options, triple.Targets},
		"other options":         {triple.Source, "--fmad=true", triple.Targets},
		"other target":          {triple.Source, triple.Options, []string{"sm_90"}},
		"moved boundary":        {triple.Source + "--", "fmad=false", triple.Targets},
	}
	dir := t.TempDir()
	load(t, Open(dir), triple)
	for name, key := range keys {
		if !load(t, Open(dir), key) {
			t.Errorf("%s: took another key's entry", name)
		}
		if load(t, Open(dir), key) {
			t.Errorf("%s: compiled twice", name)
		}
	}
}

func TestBestAcceptedTargetWins(t *testing.T) {
	dir := t.TempDir()
	for _, target := range triple.Targets[1:] {
		load(t, Open(dir), Key{triple.Source, triple.Options, []string{target}})
	}
	var offered []string
	got, err := Open(dir).Load(triple,
		func() (Entry, error) { return Entry{}, errors.New("compiled despite a usable entry") },
		func(e Entry) error {
			offered = append(offered, e.Target)
			if e.Target == "sm_80" {
				return errRefused
			}
			return nil
		})
	if err != nil || got.Target != "compute_80" {
		t.Errorf("got target %q and error %v, want compute_80", got.Target, err)
	}
	if diff := cmp.Diff([]string{"sm_80", "compute_80"}, offered); diff != "" {
		t.Errorf("targets offered (-want +got):\n%s", diff)
	}
}

func TestRefusedEntryIsReplaced(t *testing.T) {
	c := Open(t.TempDir())
	old := Entry{Target: "sm_86", Compiler: "test 0.9", Code: []byte("old")}
	if _, err := c.Load(triple, func() (Entry, error) { return old, nil }, acceptAll); err != nil {
		t.Fatal(err)
	}
	_, err := c.Load(triple, func() (Entry, error) { return compiled(triple), nil }, func(e Entry) error {
		if e.Compiler == old.Compiler {
			return errRefused
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if load(t, c, triple) || load(t, Open(c.Dir()), triple) {
		t.Error("the replacement was not stored")
	}
}

func TestFailures(t *testing.T) {
	c := Open(t.TempDir())
	errCompile := errors.New("bad source")
	if _, err := c.Load(triple, func() (Entry, error) { return Entry{}, errCompile }, acceptAll); !errors.Is(err, errCompile) {
		t.Errorf("failed compile: got error %v", err)
	}

	_, err := c.Load(triple, func() (Entry, error) { return Entry{Target: "sm_90"}, nil }, acceptAll)
	want := `the compiler built for target "sm_90", but one of ["sm_86" "sm_80" "compute_80"] was asked for`
	if err == nil || err.Error() != want {
		t.Errorf("wrong target: got error %v, want %s", err, want)
	}

	_, err = c.Load(triple, func() (Entry, error) { return compiled(triple), nil }, func(Entry) error { return errRefused })
	if !errors.Is(err, errRefused) {
		t.Errorf("refused fresh entry: got error %v", err)
	}
}

func TestRacingGoroutinesShareOneCompile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callers = 32
		c := Open(t.TempDir())
		finish := make(chan struct{})
		var compiles, accepts atomic.Int32
		var wg sync.WaitGroup
		for range callers {
			wg.Go(func() {
				got, err := c.Load(triple,
					func() (Entry, error) { compiles.Add(1); <-finish; return compiled(triple), nil },
					func(Entry) error { accepts.Add(1); return nil })
				if diff := cmp.Diff(compiled(triple), got); err != nil || diff != "" {
					t.Errorf("error %v, entry (-want +got):\n%s", err, diff)
				}
			})
		}
		synctest.Wait()
		close(finish)
		wg.Wait()
		if compiles.Load() != 1 || accepts.Load() != callers {
			t.Errorf("%d compiles and %d accepts, want 1 and %d", compiles.Load(), accepts.Load(), callers)
		}
	})
}

func TestCompileThatEndsDuringASearchIsUsed(t *testing.T) {
	c := Open("")
	load(t, c, Key{triple.Source, triple.Options, []string{"sm_80"}})
	_, err := c.Load(triple,
		func() (Entry, error) { return Entry{}, errors.New("compiled a second time") },
		func(e Entry) error {
			if e.Target == "sm_86" {
				return nil
			}
			// The search has passed sm_86 when another caller stores it.
			load(t, c, Key{triple.Source, triple.Options, []string{"sm_86"}})
			return errRefused
		})
	if err != nil {
		t.Error(err)
	}
}

func TestMemoryAlone(t *testing.T) {
	work := t.TempDir()
	t.Chdir(work)
	if err := os.WriteFile("file", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	// Not even root can make a folder below a regular file.
	for _, dir := range []string{"", filepath.Join(work, "file", "cache")} {
		if c := Open(dir); !load(t, c, triple) || load(t, c, triple) {
			t.Errorf("folder %q: want a compile and then a hit", dir)
		}
	}
	onlyFile(t, work)
}

func TestFolderIsPrivateAndMadeOnDemand(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	c := Open(dir)
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("after Open: got error %v, want no folder", err)
	}
	load(t, c, triple)
	info, err := os.Stat(dir)
	if err != nil {
		t.Fatal(err)
	}
	if got := info.Mode().Perm(); got != 0o700 {
		t.Errorf("the folder's mode is %v, want it private", got)
	}
}

func TestDefaultDir(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", t.TempDir())
	base, err := os.UserCacheDir()
	if got, want := DefaultDir(), filepath.Join(base, "gpuelem"); err != nil || got != want {
		t.Errorf("got %q, want %q (error %v)", got, want, err)
	}
	t.Setenv("HOME", "")
	if got := DefaultDir(); got != "" {
		t.Errorf("with no home: got %q, want none", got)
	}
}
