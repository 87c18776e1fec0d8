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
	"github.com/gpuelem/gpuelem/internal/driver/cuda"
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

// checkAutosChoice keeps a bundle that is meant for other machines from being built for this
// one, merely because nothing named an architecture.
func checkAutosChoice(b backend, path string) error {
	if b.info.Fallback {
		return errorf(ErrNoGPU, "there is no GPU here to take the bundle's architecture from: "+
			"name it with --arch (in Go, WarmConfig.Archs), such as sm_90, or cpu for the CPU device")
	}
	var had []string
	if old, err := kernelfile.Load(path); err == nil { // a missing or damaged one has nothing to lose
		had = old.Targets
	}
	chosen := b.compiler.Targets()[:1]
	if withPTX, err := cuda.ParseTargets(chosen, true); err == nil {
		chosen = withPTX
	}
	if slices.ContainsFunc(had, func(target string) bool { return !slices.Contains(chosen, target) }) {
		return errorf(ErrArgs, "%s has code for %s, and would be replaced by a bundle for %s alone: "+
			"name the architectures with --arch (in Go, WarmConfig.Archs)", path, strings.Join(had, ", "), chosen[0])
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
