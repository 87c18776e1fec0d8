package kernelfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "k.toml")
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Errorf("error %v, file (-want +got):\n%s", err, diff)
	}
}

func TestAppendingKeepsTheUsersText(t *testing.T) {
	const mine = "\ufeff# Mine.\r\n[[kernel]]\r\nname = 'k'\r\nbody = 'out = a' # no line end"
	const like = "[[kernel]]\nname = 'k_1'\nlike = 'k'\noperands = {a = 'int8[3]'}\n"
	e := Entry{Name: "k_1", Definition: Definition{Body: "out = a"}, Operands: map[string]string{"a": "int8[3]"}}
	path := write(t, mine)
	a, err := NewAppender(path)
	check(t, err)
	check(t, a.Add(e))
	check(t, a.Add(e))
	wantText(t, path, mine+"\n"+like)

	// The file may be deleted while the program runs.
	check(t, os.Remove(path))
	check(t, a.Add(e))
	wantText(t, path, e.String())
}

func TestAppendersShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.toml")
	var all sync.WaitGroup
	for first := range 8 {
		all.Go(func() {
			a, err := NewAppender(path)
			for i := first; i < first+30 && err == nil; i++ {
				err = a.Add(Entry{Name: fmt.Sprint("k", i), Definition: Definition{Body: fmt.Sprint("out = a*", i%5)}})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	f, err := Load(path)
	check(t, err)
	for i := range 37 {
		if e, err := f.Entry(fmt.Sprint("k", i)); err != nil || e.Body != fmt.Sprint("out = a*", i%5) {
			t.Errorf("entry %d has the body %q (error %v)", i, e.Body, err)
		}
	}
}

func TestFilesThatAppendingWouldSpoilAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"title = 'something else'":                  "unknown key title",
		"\xff\xfe#\x00\n\x00":                       "not in UTF-8",
		"kernel = [{name = 'k', body = 'out = a'}]": "cannot be added to",
		"kernel = []":                               "cannot be added to",
	} {
		path := write(t, text)
		if _, err := NewAppender(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
		wantText(t, path, text)
	}
}
