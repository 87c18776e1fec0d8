package cache

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

const roomy = 1 << 30

var check = fixture.NoError

// numbered returns entries that all have entrySize bytes on disk.
func numbered(i int) Entry {
	name := fmt.Sprintf("%05d", i)
	return Entry{Key: Key{name, "-O", "sm_90"}, Name: name, Code: bytes.Repeat([]byte(name), 1000)}
}

var entrySize = int64(len(numbered(0).encode()))

func put(t *testing.T, f *Folder, numbers ...int) {
	t.Helper()
	for _, i := range numbers {
		check(t, f.Put(numbered(i)))
	}
}

func wantEntry(t *testing.T, f *Folder, want Entry) {
	t.Helper()
	got, err := f.Get(want.Key)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, entry (-want +got):\n%s", err, diff)
	}
}

// wantListed compares the folder's entries, from the most recently used.
func wantListed(t *testing.T, f *Folder, numbers ...int) {
	t.Helper()
	list, err := f.List()
	check(t, err)
	var got, want []string
	for _, info := range list {
		got = append(got, info.Name)
	}
	for _, i := range numbers {
		want = append(want, numbered(i).Name)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
}

func names(t *testing.T, dir string) []string {
	t.Helper()
	files, err := os.ReadDir(dir)
	check(t, err)
	var list []string
	for _, file := range files {
		list = append(list, file.Name())
	}
	return list
}

func TestEveryPartOfTheKeyCounts(t *testing.T) {
	f := Open(t.TempDir(), roomy)
	check(t, f.Put(sample))
	for _, key := range []Key{{"src2", "-O", "sm_90"}, {"src", "-O2", "sm_90"}, {"src", "-O", "sm_80"}, {"src-", "O", "sm_90"}} {
		if _, err := f.Get(key); !errors.Is(err, fs.ErrNotExist) || f.Has(key) {
			t.Errorf("%v: got %v, want no entry", key, err)
		}
	}
}

func TestBadEntriesAreNoticedAndReplaced(t *testing.T) {
	writing := func(data []byte) func(string) error {
		return func(path string) error { return os.WriteFile(path, data, 0o600) }
	}
	for name, spoil := range map[string]func(path string) error{
		"empty":           writing(nil),
		"foreign":         writing([]byte("not ours, and long enough to hold a checksum\n")),
		"another's":       writing(numbered(1).encode()),
		"a pipe":          func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"an endless file": func(path string) error { return os.Symlink("/dev/zero", path) },
	} {
		f := Open(t.TempDir(), roomy)
		check(t, spoil(f.path(sample.id())))
		if _, err := f.Get(sample.Key); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v, want ErrDamaged", name, err)
		}
		check(t, f.Put(sample))
		wantEntry(t, f, sample)
	}
}

func TestFoldersArePrivateAndMadeOnDemand(t *testing.T) {
	parent := filepath.Join(t.TempDir(), "a")
	f := Open(filepath.Join(parent, "b"), roomy)
	wantListed(t, f)
	if _, err := os.Stat(parent); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("before the first entry: got error %v, want no folder", err)
	}
	put(t, f, 0)
	for _, dir := range []string{parent, f.dir} {
		info, err := os.Stat(dir)
		check(t, err)
		if got := info.Mode().Perm(); got != 0o700 {
			t.Errorf("%s has mode %v, want it private", dir, got)
		}
	}
}

func TestNoFolderIsNotTheCurrentOne(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, Open(".", roomy), 0)
	none := Open("", roomy)
	if removed, _ := none.Clear(); removed.Files > 0 || none.Has(numbered(0).Key) || none.Put(numbered(1)) == nil {
		t.Error("the current folder was used")
	}
}

func TestTheLeastRecentlyUsedGo(t *testing.T) {
	dir := t.TempDir()
	fresh := func() *Folder { return Open(dir, 4*entrySize) }
	put(t, fresh(), 0, 1, 2, 3)
	wantEntry(t, fresh(), numbered(0))
	_, err := fresh().Find(numbered(1).id()[:9]) // looking is not using
	check(t, err)
	wantListed(t, fresh(), 0, 3, 2, 1)

	put(t, fresh(), 4)
	wantListed(t, fresh(), 4, 0, 3)

	removed, err := Open(dir, 2*entrySize).Prune()
	if want := (Removed{1, entrySize}); err != nil || removed != want {
		t.Errorf("pruning removed %v (error %v), want %v", removed, err, want)
	}
	wantListed(t, fresh(), 4, 0)

	put(t, Open(dir, entrySize), 5)
	wantListed(t, fresh(), 5)
	if err := Open(dir, entrySize-1).Put(numbered(6)); err == nil {
		t.Error("an entry larger than the cap was taken")
	}
	wantListed(t, fresh(), 5)
}

func TestALargeFolderKeepsToItsCap(t *testing.T) {
	const most = tallyFrom * 5 / 4
	dir := t.TempDir()
	tally := filepath.Join(dir, tallyName)
	entries := func() int { return len(slices.DeleteFunc(names(t, dir), isTemporary)) }
	for i := range 2 * most {
		put(t, Open(dir, most*entrySize), i)
		if n := entries(); n > most || n < min(i+1, most*7/8) {
			t.Fatalf("%d entries after %d writes, want from 7/8 of %d to all", n, i+1, most)
		}
	}

	// A tally that is wrong or old is not believed.
	for _, text := range []string{"", "junk", fmt.Sprintf(tallyFormat, -1<<40, time.Now().Unix()), fmt.Sprintf(tallyFormat, 0, 0)} {
		limit := entries()
		check(t, os.WriteFile(tally, []byte(text), 0o600))
		put(t, Open(dir, int64(limit)*entrySize), 1000+limit)
		if n := entries(); n > limit {
			t.Errorf("with the tally %q: %d entries, want at most %d", text, n, limit)
		}
	}

	check(t, os.WriteFile(tally, nil, 0o600))
	_, err := Open(dir, roomy).Clear()
	if left := names(t, dir); err != nil || left != nil {
		t.Errorf("clearing left %v (error %v)", left, err)
	}
}

func TestOnlyOurOwnFilesAreDeleted(t *testing.T) {
	for name, empty := range map[string]func(*Folder) error{
		"clear": func(f *Folder) error { _, err := f.Clear(); return err },
		"prune": func(f *Folder) error { _, err := Open(f.dir, 0).Prune(); return err },
	} {
		f, elsewhere := Open(t.TempDir(), roomy), Open(t.TempDir(), roomy)
		put(t, elsewhere, 1)
		entry := numbered(1).id() + extension
		for _, file := range []string{"notes.txt", "mine.gpukernel", entry + ".bak", "x" + entry, "." + entry + ".swp", numbered(1).id()} {
			check(t, os.WriteFile(filepath.Join(f.dir, file), numbered(1).encode(), 0o600))
		}
		check(t, os.Symlink(filepath.Join(elsewhere.dir, entry), filepath.Join(f.dir, entry)))
		inner := Open(f.path(numbered(2).id()), roomy) // a folder that is named as an entry is
		put(t, inner, 3)
		theirs := names(t, f.dir)

		put(t, f, 4, 5)
		check(t, empty(f))
		if diff := cmp.Diff(theirs, names(t, f.dir)); diff != "" {
			t.Errorf("after %s (-want +got):\n%s", name, diff)
		}
		wantListed(t, elsewhere, 1)
		wantListed(t, inner, 3)
	}
}

func TestPruneTellsDamageFromWhatMayBeInUse(t *testing.T) {
	f := Open(t.TempDir(), roomy)
	put(t, f, 0, 1)
	write := func(name string, data []byte, age time.Duration) string {
		check(t, os.WriteFile(filepath.Join(f.dir, name), data, 0o600))
		check(t, os.Chtimes(filepath.Join(f.dir, name), time.Time{}, time.Now().Add(-age)))
		return name
	}
	entry := func(i int) string { return numbered(i).id() + extension }
	write(entry(1), []byte("gpuelem ker"), 0)
	write("."+entry(2)+"123", nil, 2*time.Hour)
	want := []string{
		entry(0),
		write("."+entry(3)+"456", nil, time.Minute),
		write(entry(4), sealed("gpuelem kernel 2\nwho knows"), 0),
	}
	_, err := f.Prune()
	check(t, err)
	slices.Sort(want)
	if diff := cmp.Diff(want, names(t, f.dir)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func TestFindNeedsOneMatch(t *testing.T) {
	f := Open(t.TempDir(), roomy)
	put(t, f, 0, 1)
	for prefix, want := range map[string]string{"": "2 entries in", "../x": "0 entries in"} {
		if _, err := f.Find(prefix); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", prefix, err, want)
		}
	}
}

func TestSettings(t *testing.T) {
	for text, want := range map[string]int64{
		"": 1 << 30, "0": 0, "4096": 4096, "500MB": 500e6, "1.5 gib\r": 3 << 29,
		"1,5GB": -1, "-1": -1, "lots": -1, "9EiB": -1,
	} {
		t.Setenv("GPUELEM_CACHE_SIZE", text)
		if got, err := DefaultSize(); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q: got %d and error %v, want %d", text, got, err, want)
		}
	}

	for _, c := range []struct{ setting, home, want string }{
		{"/set", "/home", "/set"}, {"", "/home", "/home/.cache/gpuelem"}, {"", "", ""},
	} {
		t.Setenv("XDG_CACHE_HOME", "")
		t.Setenv("GPUELEM_CACHE_DIR", c.setting)
		t.Setenv("HOME", c.home)
		if got := DefaultDir(); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

// BenchmarkPut is what a compile pays to store its code in a large cache.
func BenchmarkPut(b *testing.B) {
	dir := b.TempDir()
	for i := range 20000 {
		check(b, os.WriteFile(Open(dir, roomy).path(numbered(i).id()), numbered(i).encode(), 0o600))
	}
	check(b, Open(dir, roomy).Put(sample))
	for b.Loop() {
		check(b, Open(dir, roomy).Put(sample))
	}
}
