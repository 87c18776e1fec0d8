package cache

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// childRole, in the environment, turns the test binary into one user of a folder.
const childRole = "GPUELEM_TEST_CHILD"

func TestMain(m *testing.M) {
	role, ok := roles[os.Getenv(childRole)]
	if !ok {
		m.Run()
		return
	}
	seed, _ := strconv.ParseUint(os.Args[2], 10, 64)
	if err := role(os.Args[1], seed); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// large takes long enough to write that a kill can land in the middle.
func large() Entry { return Entry{Key: sample.Key, Code: bytes.Repeat([]byte("code"), 1<<20)} }

var roles = map[string]func(dir string, seed uint64) error{
	// A user must only ever find the right entry or none.
	"user": func(dir string, seed uint64) error {
		f, rng := Open(dir, 20*entrySize), rand.New(rand.NewPCG(seed, 0))
		for range 60 {
			want := numbered(rng.IntN(30))
			got, err := f.Get(want.Key)
			if errors.Is(err, fs.ErrNotExist) {
				got, err = want, f.Put(want)
			}
			if err != nil || !bytes.Equal(got.Code, want.Code) {
				return fmt.Errorf("entry %s: got %.20q and error %w", want.Name, got.Code, err)
			}
		}
		return nil
	},
	"pruner": func(dir string, _ uint64) error {
		for f := Open(dir, 10*entrySize); ; {
			list, err := f.List()
			for _, info := range list {
				err = errors.Join(err, info.Err)
			}
			if _, pruneErr := f.Prune(); err != nil || pruneErr != nil {
				return errors.Join(err, pruneErr)
			}
		}
	},
	"writer": func(dir string, _ uint64) (err error) {
		for e := large(); err == nil; {
			err = Open(dir, roomy).Put(e)
		}
		return err
	},
}

func start(t *testing.T, role, dir string, seed int) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], dir, strconv.Itoa(seed))
	cmd.Env, cmd.Stderr = append(os.Environ(), childRole+"="+role), new(strings.Builder)
	check(t, cmd.Start())
	return cmd
}

// kill ends a child that should still be running.
func kill(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	check(t, cmd.Process.Kill())
	if err := cmd.Wait(); fmt.Sprint(err) != "signal: killed" {
		t.Fatalf("%v\n%s", err, cmd.Stderr)
	}
}

func TestSixteenProcessesAndAPruner(t *testing.T) {
	dir := t.TempDir()
	pruner := start(t, "pruner", dir, 0)
	var users []*exec.Cmd
	for seed := range 16 {
		users = append(users, start(t, "user", dir, seed))
	}
	for _, user := range users {
		if err := user.Wait(); err != nil {
			t.Errorf("%v\n%s", err, user.Stderr)
		}
	}
	kill(t, pruner)
	if slices.ContainsFunc(names(t, dir), isTemporary) {
		t.Errorf("writers left files behind: %v", names(t, dir))
	}
}

func isTemporary(name string) bool { return name[0] == '.' }

func TestAWriterKilledMidWay(t *testing.T) {
	f := Open(t.TempDir(), roomy)
	check(t, f.Put(large()))
	writing := func() bool { return slices.ContainsFunc(names(t, f.dir), isTemporary) }
	for tries := 0; !writing(); tries++ {
		if tries == 100 {
			t.Fatal("no kill landed during a write")
		}
		writer := start(t, "writer", f.dir, 0)
		for looks := 0; looks < 100_000 && !writing(); {
			looks++
		}
		kill(t, writer)
	}

	if got, err := f.Get(sample.Key); err != nil || !bytes.Equal(got.Code, large().Code) {
		t.Errorf("the earlier entry is lost: %v", err)
	}
	if list, err := f.List(); err != nil || len(list) != 1 {
		t.Errorf("got %v and error %v, want the one entry", list, err)
	}
	_, err := f.Clear()
	if left := names(t, f.dir); err != nil || left != nil {
		t.Errorf("clearing left %v (error %v)", left, err)
	}
}
