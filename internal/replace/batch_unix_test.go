//go:build unix

package replace

import (
	"io"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var noError = fixture.NoError

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

// wantFiles compares all of the working folder, where a folder's text is "".
func wantFiles(t *testing.T, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	noError(t, err)
	got := map[string]string{}
	for _, e := range entries {
		text, _ := os.ReadFile(e.Name())
		got[e.Name()] = string(text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func TestAFailedRenamePutsEarlierFilesBack(t *testing.T) {
	t.Chdir(t.TempDir())
	noError(t, os.WriteFile("a", []byte("old"), 0o600))
	prepare := func() *Batch {
		b := new(Batch)
		for _, name := range []string{"a", "b", "c"} {
			noError(t, b.Add(name, writeNew))
		}
		return b
	}

	b := prepare()
	noError(t, os.Mkdir("c", 0o700))
	if b.Commit() == nil {
		t.Error("a file replaced a folder")
	}
	b.Discard()
	wantFiles(t, map[string]string{"a": "old", "c": ""})

	noError(t, os.Remove("c"))
	noError(t, prepare().Commit())
	wantFiles(t, map[string]string{"a": "new", "b": "new", "c": "new"})
}

func TestALinkToNothingIsFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	noError(t, os.Symlink("target", "link"))
	noError(t, File("link", writeNew))
	wantFiles(t, map[string]string{"link": "new", "target": "new"})
}

func TestSame(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	noError(t, os.MkdirAll("deep/er", 0o700))
	noError(t, os.WriteFile("old", nil, 0o600))
	noError(t, os.Link("old", "hard"))
	for link, target := range map[string]string{"soft": "old", "ahead": "new", "deep/back": "../ahead", "here": dir, "down": "deep/er", "loop": "loop"} {
		noError(t, os.Symlink(target, link))
	}
	for paths, want := range map[[2]string]bool{
		{"new", "new"}: true, {"new", "./deep/../new"}: true, {"new", dir + "/new"}: true, {"new", "here/new"}: true,
		{"new", "ahead"}: true, {"new", "deep/back"}: true, {"old", "soft"}: true, {"old", "hard"}: true, {"deep/new", "down/../new"}: true,
		{"new", "down/../new"}: false, {"new", "deep/new"}: false, {"new", "old"}: false, {"loop", "new"}: false,
	} {
		if got := Same(paths[0], paths[1]); got != want {
			t.Errorf("%q: got %v", paths, got)
		}
	}
}
