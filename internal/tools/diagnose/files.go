package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
)

// checkCache also counts the sound entries that are for one of the targets.
func checkCache(targets []string) (f Finding, usable int) {
	dir := cache.DefaultDir()
	f = found("cache", OK, "%s", cmp.Or(dir, "in memory only"))
	warnf := func(format string, args ...any) { f.Status, f.Text = Warning, f.Text+"\n"+fmt.Sprintf(format, args...) }
	const elsewhere = "set GPUELEM_CACHE_DIR to a folder that you can write to"

	size, sizeErr := cache.DefaultSize()
	if dir == "" {
		warnf("this user has no home, so each process compiles again: %s", elsewhere)
	} else if existing, info := nearest(dir); info != nil && !info.IsDir() {
		warnf("%s is not a folder, so each process compiles again: move it away, or %s", existing, elsewhere)
	} else if entries, err := cache.Open(dir, size).List(); err != nil {
		warnf("it cannot be read (%v), so each process compiles again: %s", cause(err), elsewhere)
	} else {
		c := count(entries, targets)
		usable = c.usable
		f.Text += fmt.Sprintf(": %s, %s", english.Plural(len(entries), "entry", ""), humanize.IBytes(uint64(c.bytes)))
		if sizeErr == nil {
			f.Text += " of " + humanize.IBytes(uint64(size))
		}
		if err := tryWriting(existing); err != nil {
			warnf("it cannot be written to (%v), so new kernels are compiled in each process: %s", cause(err), elsewhere)
		}
		if c.damaged > 0 {
			warnf("%d damaged, to be compiled again when used: `gpuelem cache prune` deletes those", c.damaged)
		}
		if c.unreadable > 0 {
			warnf("%d unreadable, to be compiled again when used: `gpuelem cache verify` says why", c.unreadable)
		}
	}
	if sizeErr != nil {
		warnf("%v", sizeErr)
		f.Status = Failed // as Open refuses it
	}
	return f, usable
}

type counts struct {
	usable, damaged, unreadable int
	bytes                       int64
}

func count(entries []cache.Info, targets []string) (c counts) {
	for _, e := range entries {
		c.bytes += e.Size
		switch {
		case errors.Is(e.Err, cache.ErrDamaged):
			c.damaged++
		case errors.Is(e.Err, errors.ErrUnsupported): // another release's
		case e.Err != nil:
			c.unreadable++
		case slices.Contains(targets, e.Target):
			c.usable++
		}
	}
	return c
}

// checkBundle checks that the bundle is whole, and that it has code for the device, unless id is "".
func checkBundle(id string) Finding {
	path := os.Getenv("GPUELEM_BUNDLE")
	if path == "" {
		return found("bundle", Unused, "GPUELEM_BUNDLE is not set")
	}
	bundle, err := readBundle(path)
	if err != nil {
		const advice = "build it again with `gpuelem warm`, or change GPUELEM_BUNDLE"
		return found("bundle", Failed, "%s: %v\n%s", path, cause(err), advice)
	}
	f := found("bundle", OK, "%s, for %s", path, strings.Join(bundle.Targets, ", "))
	if id == "" {
		return f
	}
	// Where there is a compiler, Open only logs what the bundle lacks.
	log := slog.New(warningsTo{slog.DiscardHandler, &f})
	dev, err := openBare(id, elemwise.WithBundleFile(path), elemwise.WithLogger(log))
	if err = cmp.Or(err, dev.Close()); err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n") // the rest is the compiler's finding
		f.Status, f.Text = Failed, f.Text+"\n"+reason
	}
	return f
}

func readBundle(path string) (*cache.Bundle, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	return cache.ReadBundle(file)
}

// warningsTo adds the warnings that are logged to a finding.
type warningsTo struct {
	slog.Handler
	finding *Finding
}

func (warningsTo) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (w warningsTo) Handle(_ context.Context, r slog.Record) error {
	w.finding.Status = Warning
	w.finding.Text += "\n" + r.Message
	for attr := range r.Attrs {
		w.finding.Text += ": " + attr.Value.String()
	}
	return nil
}

func checkRecord() Finding {
	path := os.Getenv("GPUELEM_RECORD")
	if path == "" {
		return found("record", Unused, "GPUELEM_RECORD is not set")
	}
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = tryWriting(filepath.Dir(path))
	} else {
		_, err = kernelfile.NewAppender(path)
	}
	if err != nil {
		const advice = "set GPUELEM_RECORD to a kernel file that you can write to, or unset it"
		return found("record", Failed, "%s: %v\n%s", path, cause(err), advice)
	}
	return found("record", OK, "%s", path)
}

// nearest returns path or the closest of its ancestors that exists.
func nearest(path string) (string, fs.FileInfo) {
	for {
		info, err := os.Stat(path)
		if err == nil || filepath.Dir(path) == path {
			return path, info
		}
		if link, err := os.Lstat(path); err == nil {
			return path, link // which leads nowhere
		}
		path = filepath.Dir(path)
	}
}

// tryWriting writes a byte, since a full disk may still take an empty file.
func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".gpuelem-info-")
	if err != nil {
		return err
	}
	_, err = file.Write([]byte{0})
	return cmp.Or(err, file.Close(), os.Remove(file.Name()))
}

// cause drops the path from an error, for a finding that has named it.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
