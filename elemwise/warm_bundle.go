package elemwise

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpuelem/gpuelem/cache"
	"github.com/gpuelem/gpuelem/internal/errs"
	"github.com/gpuelem/gpuelem/internal/kernelfile"
	"github.com/gpuelem/gpuelem/internal/replace"
)

// checkBundlePath refuses to write a bundle over any other kind of file.
func checkBundlePath(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !isBundle(path)) {
		err = errors.New("it is not a bundle, so it is left as it is; delete it first, or choose another name")
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func isBundle(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // only read
	return cache.IsBundle(bufio.NewReader(f))
}

// checkNoArchIsLost keeps a bundle that is meant for some machines from being replaced by one
// for others, merely because nothing named an architecture.
func checkNoArchIsLost(path string, archs []string) error {
	var had []string
	if old, err := kernelfile.Load(path); err == nil { // a missing or damaged one has nothing to lose
		had = stillSupported(old.Targets)
	}
	if slices.ContainsFunc(had, func(target string) bool { return !slices.Contains(archs, target) }) {
		return errs.Newf(ErrArgs, "%s has code for %s, and would be replaced by a bundle for %s alone: "+
			"name the architectures with --arch (in Go, WarmConfig.Archs)",
			path, strings.Join(had, ", "), strings.Join(archs, ", "))
	}
	return nil
}

// writeBundle adds the file's definitions to a bundle that has their code, and saves it.
// They are written afresh, so that neither comments nor the way that the file was saved
// change the bundle, and so that they need no other file.
func (f *KernelFile) writeBundle(path string, bundle *cache.Bundle) error {
	var tables []string
	for _, e := range f.file.Entries {
		e, err := e.WithoutFiles()
		if err != nil {
			return e.Locate(err)
		}
		tables = append(tables, e.String())
	}
	bundle.Definitions = strings.Join(tables, "\n")
	err := replace.File(path, func(w io.Writer) error {
		_, err := w.Write(bundle.Bytes())
		return err
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
