package devicetest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

func TestAnotherCompilerGetsAnotherFolder(t *testing.T) {
	root, compiler := fixture.Must(moduleRoot()), filepath.Join(t.TempDir(), "c++")
	t.Setenv("CXX", compiler)
	idOf := func(version string) string {
		fixture.NoError(t, os.WriteFile(compiler, []byte("#!/bin/sh\necho "+version), 0o700))
		return fixture.Must(toolchainID(root))
	}
	first := idOf("14.1")
	if again, later := idOf("14.1"), idOf("14.2"); again != first || later == first {
		t.Errorf("a release has the folders %s and %s, and the next has %s", first, again, later)
	}
}

func TestOnlyIdleFoldersAreDeleted(t *testing.T) {
	parent := t.TempDir()
	for name, age := range map[string]time.Duration{"idle": 2 * maxIdle, "recent": maxIdle / 2, "wanted": 2 * maxIdle} {
		dir := filepath.Join(parent, name)
		fixture.NoError(t, os.Mkdir(dir, 0o700))
		fixture.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-age)))
	}
	fixture.Must(useFolder(parent, "wanted"))
	var left []string
	for _, entry := range fixture.Must(os.ReadDir(parent)) {
		left = append(left, entry.Name())
	}
	if diff := cmp.Diff([]string{"recent", "wanted"}, left); diff != "" {
		t.Errorf("folders (-want +got):\n%s", diff)
	}
}
