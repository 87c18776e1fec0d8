package cache

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Info describes one of a folder's entries.
type Info struct {
	ID      string // the hash of its key, which names its file
	Size    int64
	LastUse time.Time

	// Err says why the rest is empty. It matches [ErrDamaged] for a bad entry, and
	// [errors.ErrUnsupported] for a sound one in another release's format.
	Err                   error
	Name, Variant, Target string
}

// Removed counts deleted files.
type Removed struct {
	Files int
	Bytes int64
}

// List reads and checks every entry, and describes them from the most recently used.
// It marks none as used. A folder that does not exist is empty.
func (f *Folder) List() ([]Info, error) {
	files, err := f.scan()
	var list []Info
	for _, file := range files {
		if file.temporary() {
			continue
		}
		e, err := f.read(file.id())
		if !errors.Is(err, fs.ErrNotExist) { // as when another process has just dropped it
			list = append(list, Info{file.id(), file.size, file.used, err, e.Name, e.Variant, e.Target})
		}
	}
	return list, err
}

// Find returns the one entry whose ID starts with prefix. It does not mark it as used.
func (f *Folder) Find(prefix string) (Entry, error) {
	files, err := f.scan()
	if err != nil {
		return Entry{}, err
	}
	files = slices.DeleteFunc(files, func(file file) bool {
		return file.temporary() || !strings.HasPrefix(file.name, prefix)
	})
	if len(files) != 1 {
		return Entry{}, fmt.Errorf("%d entries in %s have an ID that starts with %q", len(files), f.dir, prefix)
	}
	return f.read(files[0].id())
}

// Prune deletes damaged entries, what killed writers left, and then the least
// recently used entries until the rest fit in the folder's size.
func (f *Folder) Prune() (Removed, error) {
	files, err := f.scan()
	if err != nil {
		return Removed{}, err
	}
	for i, file := range files {
		if !file.temporary() {
			_, err := f.read(file.id())
			files[i].useless = errors.Is(err, ErrDamaged)
		}
	}
	return f.keepOnly(files, f.size)
}

// Clear deletes every entry. Like Prune, it leaves the folder, and all else in it.
func (f *Folder) Clear() (Removed, error) {
	files, err := f.scan()
	if err != nil {
		return Removed{}, err
	}
	for i := range files {
		files[i].useless = true
	}
	return f.keepOnly(files, 0)
}

// file is an entry, or one that is being written.
type file struct {
	name    string
	size    int64
	used    time.Time
	useless bool // whatever the room: damaged, say, or left by a killed writer
}

// ourName matches an entry's file, and the one that renameio writes first.
var ourName = regexp.MustCompile(`^(?:[0-9a-f]{64}\` + extension + `|\.[0-9a-f]{64}\` + extension + `\d+)$`)

func (f file) temporary() bool { return f.name[0] == '.' }

func (f file) id() string { return strings.TrimSuffix(f.name, extension) }

// longestWrite is much more than a write needs, for the clocks of shared disks.
const longestWrite = time.Hour

// scan lists our own files, from the most recently used. It enters no folder and
// follows no link.
func (f *Folder) scan() ([]file, error) {
	names, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []file
	for _, name := range names {
		if !name.Type().IsRegular() || !ourName.MatchString(name.Name()) {
			continue
		}
		if info, err := name.Info(); err == nil {
			found := file{name: name.Name(), size: info.Size(), used: info.ModTime()}
			found.useless = found.temporary() && time.Since(found.used) > longestWrite
			files = append(files, found)
		}
	}
	slices.SortFunc(files, func(a, b file) int { return cmp.Or(b.used.Compare(a.used), cmp.Compare(a.name, b.name)) })
	return files, err
}

// keepOnly keeps the first sound files up to a size, and deletes the others. It carries
// on past one that it cannot delete, and returns the first such error.
func (f *Folder) keepOnly(files []file, size int64) (removed Removed, first error) {
	var kept, dropped []file
	for _, file := range files {
		switch {
		case file.useless:
			dropped = append(dropped, file)
		case file.temporary(): // it is being written, and its writer will make room for it
		case file.size <= size:
			kept, size = append(kept, file), size-file.size
		default:
			dropped, size = append(dropped, file), -1 // nothing older may take its place
		}
	}
	for _, file := range dropped {
		switch err := os.Remove(filepath.Join(f.dir, file.name)); {
		case err == nil:
			removed.Files, removed.Bytes = removed.Files+1, removed.Bytes+file.size
		case !errors.Is(err, fs.ErrNotExist):
			first = cmp.Or(first, err)
		}
	}
	f.resetTally(kept)
	return removed, first
}

func sizeOf(files []file) (total int64) {
	for _, file := range files {
		if !file.temporary() {
			total += file.size
		}
	}
	return total
}
