package cache

import (
	"bufio"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
)

const extension = ".gpukernel"

// Folder is a cache on disk, with a file for each entry. It locks no file, so
// goroutines, processes and machines may share it, and it may be deleted at any
// time. It needs no closing.
type Folder struct {
	dir  string
	size int64
	mu   sync.Mutex // for the tally
}

// Open returns the cache in dir, which is created when the first entry is stored.
// It holds up to size bytes, and then drops the least recently used.
// If dir is "", it holds nothing and takes nothing.
func Open(dir string, size int64) *Folder {
	return &Folder{dir: cmp.Or(dir, os.DevNull), size: size} // below which no file can be
}

func (f *Folder) path(id string) string { return filepath.Join(f.dir, id+extension) }

// Get returns the entry for key, and marks it as used. The error matches
// [fs.ErrNotExist] if there is none, and [ErrDamaged] for a bad one.
func (f *Folder) Get(key Key) (Entry, error) {
	id := key.id()
	e, err := f.read(id)
	if err == nil {
		f.touch(id)
	}
	return e, err
}

// Has reports whether there is a file for key, without reading it.
func (f *Folder) Has(key Key) bool {
	info, err := os.Stat(f.path(key.id()))
	return err == nil && info.Mode().IsRegular()
}

func (f *Folder) read(id string) (Entry, error) {
	// Opening a pipe would otherwise wait for ever.
	file, err := os.OpenFile(f.path(id), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Entry{}, err
	}
	defer file.Close() //nolint:errcheck // only read

	e, err := readEntry(bufio.NewReaderSize(file, 16<<10), id)
	if err != nil {
		return Entry{}, &fs.PathError{Op: "reading", Path: file.Name(), Err: err}
	}
	return e, nil
}

// touch keeps the time of last use as the time of last change, since many disks
// record no reads. In a read-only folder nothing is dropped, so it is not missed.
func (f *Folder) touch(id string) { _ = os.Chtimes(f.path(id), time.Time{}, time.Now()) }

// Put stores an entry, whole or not at all, and drops others if it needs their room.
// On Windows the error matches errors.ErrUnsupported.
func (f *Folder) Put(e Entry) error {
	data, id := e.encode(), e.id()
	size := int64(len(data))
	if size > f.size {
		return fmt.Errorf("an entry of %s is larger than the cache's size cap of %s", bytesText(size), bytesText(f.size))
	}
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	if err := writeWhole(f.path(id), data); err != nil {
		return err
	}
	f.touch(id) // by the same clock as Get
	return f.makeRoom(size)
}

func bytesText(n int64) string { return humanize.IBytes(uint64(n)) }
