package kernelfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Appender adds entries to the end of a kernel file, and leaves the rest of its text
// alone. Goroutines may share one, and processes may share its file.
type Appender struct {
	path string

	mu      sync.Mutex
	file    *File
	length  int64                 // of the part that file holds
	definer map[Definition]string // the name of an entry that has each
}

// NewAppender creates the file if need be, and checks that entries can be added to it.
func NewAppender(path string) (*Appender, error) {
	path, err := filepath.Abs(path) // the program may change its folder
	if err != nil {
		return nil, err
	}
	a := &Appender{path: path}
	a.forget()
	return a, a.locked(func(*os.File) error { return nil })
}

// Add appends e, unless the file has an entry of its name.
func (a *Appender) Add(e Entry) error {
	return a.locked(func(f *os.File) error {
		if _, found := a.file.byName[e.Name]; found {
			return nil
		}
		e.Like = a.definer[e.Definition]
		text := e.String()
		if a.length > 0 {
			text = "\n" + text
		}
		if _, err := f.WriteAt([]byte(text), a.length); err != nil {
			return errors.Join(err, f.Truncate(a.length)) // half a table would spoil the whole file
		}
		return nil
	})
}

// locked calls use with the file to itself, and with a.file up to date.
func (a *Appender) locked(use func(*os.File) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	f, err := lockedfile.Edit(a.path)
	if err != nil {
		return err
	}
	if err = a.catchUp(f.File); err != nil {
		a.forget() // it may have been edited rather than added to
		err = a.catchUp(f.File)
	}
	if err != nil {
		a.forget()
	} else {
		err = use(f.File)
	}
	return errors.Join(err, f.Close())
}

func (a *Appender) forget() {
	a.file = &File{Name: a.path}
	a.length = 0
	a.definer = map[Definition]string{}
}

// catchUp reads only what is new, so that many entries do not take quadratic time.
func (a *Appender) catchUp(f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if size := info.Size(); !info.Mode().IsRegular() || size < a.length || size > maxTextBytes {
		return fmt.Errorf("%s is not a regular file of up to %d MiB", a.path, maxTextBytes>>20)
	}
	data, err := io.ReadAll(io.NewSectionReader(f, a.length, info.Size()-a.length))
	if err != nil {
		return err
	}
	if bytes.ContainsRune(data, 0) {
		return fmt.Errorf("%s is not in UTF-8: save it as that", a.path)
	}

	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	known := len(a.file.Entries)
	if err := a.file.add(string(data)); err != nil {
		return err
	}
	if checkSpellings(append(data, "\n[[kernel]]"...)) != nil {
		return fmt.Errorf("%s cannot be added to: write each of its kernels as a [[kernel]] table", a.path)
	}
	for _, e := range a.file.Entries[known:] {
		if e.Like == "" && a.definer[e.Definition] == "" {
			a.definer[e.Definition] = e.Name
		}
	}
	a.length = info.Size()
	return nil
}
