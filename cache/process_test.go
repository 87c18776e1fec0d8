package cache

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// childDir, in the environment, turns the test binary into one user of that folder.
const childDir = "GPUELEM_TEST_CHILD_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDir); dir != "" {
		if err := child(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// child waits for its input to end, loads one kernel, and says if it compiled.
func child(dir string) error {
	if _, err := io.ReadAll(os.Stdin); err != nil {
		return err
	}
	// Large code keeps a write going for long enough that others overlap it.
	want := Entry{Target: "sm_86", Code: bytes.Repeat([]byte("code"), 1<<18)}
	got, err := Open(dir).Load(triple, func() (Entry, error) {
		fmt.Println("compiled")
		return want, nil
	}, acceptAll)
	if err == nil && !bytes.Equal(got.Code, want.Code) {
		return fmt.Errorf("got %d bytes of wrong code", len(got.Code))
	}
	return err
}

// race lets n processes loose on dir together, and counts those that compiled.
func race(t *testing.T, dir string, n int) (compiles int) {
	t.Helper()
	wait, start, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmds := make([]*exec.Cmd, n)
	outputs := make([]strings.Builder, n)
	for i := range cmds {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), childDir+"="+dir)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = wait, &outputs[i], &outputs[i]
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		cmds[i] = cmd
	}
	_, _ = wait.Close(), start.Close()
	for i, cmd := range cmds {
		if err := cmd.Wait(); err != nil {
			t.Errorf("process %d: %v\n%s", i, err, &outputs[i])
		}
		compiles += strings.Count(outputs[i].String(), "compiled")
	}
	return compiles
}

func TestProcessesShareAFolder(t *testing.T) {
	dir := t.TempDir()
	fillThenHit := func(state string) {
		if race(t, dir, 16) == 0 {
			t.Errorf("%s: no process compiled", state)
		}
		if race(t, dir, 1) != 0 {
			t.Errorf("%s: a later process compiled again", state)
		}
	}

	fillThenHit("empty folder")
	path := onlyFile(t, dir)
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, info.Size()/2); err != nil {
		t.Fatal(err)
	}
	fillThenHit("cut entry")
	onlyFile(t, dir)
}
