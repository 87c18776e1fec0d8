package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func seal(body []byte) []byte {
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

// A change to these bytes needs a new format version.
func TestFileFormat(t *testing.T) {
	const (
		pad    = "\x00\x00\x00\x00\x00\x00\x00"
		header = "gpuelem kernel 1\n" + "\x03" + pad + "src" + "\x02" + pad + "-O" + "\x05" + pad + "sm_90"
		body   = header + "\x08" + pad + "test 1.0" + "\x09" + pad + "-O of src"
	)
	dir := t.TempDir()
	load(t, Open(dir), Key{"src", "-O", []string{"sm_90"}})
	path := onlyFile(t, dir)
	if got, want := filepath.Base(path), fmt.Sprintf("%x.gpukernel", sha256.Sum256([]byte(header))); got != want {
		t.Errorf("the file is named %s, want %s", got, want)
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(seal([]byte(body)), got); diff != "" {
		t.Errorf("file (-want +got):\n%s", diff)
	}
}

func TestEveryCutAndFlipIsNoticed(t *testing.T) {
	s := newSlot(triple, "sm_86")
	data := s.encode(new(compiled(triple)))
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		if s.decode(data[:i]) != nil || s.decode(flipped) != nil {
			t.Errorf("a cut or a flip at byte %d went unnoticed", i)
		}
		if i < len(data)-sha256.Size && s.decode(seal(data[:i])) != nil {
			t.Errorf("a cut at byte %d under a right checksum went unnoticed", i)
		}
	}
}

func TestBadEntryIsRebuilt(t *testing.T) {
	s := newSlot(triple, "sm_86")
	good := s.encode(new(compiled(triple)))
	body := good[:len(good)-sha256.Size]
	other := Key{"other source", triple.Options, triple.Targets}
	for name, data := range map[string][]byte{
		"empty":          nil,
		"foreign":        bytes.Repeat([]byte("not ours\n"), 20),
		"trailing bytes": seal(slices.Concat(body, []byte{0})),
		"other version":  seal(bytes.Replace(body, []byte("kernel 1"), []byte("kernel 2"), 1)),
		"wrong name":     newSlot(other, "sm_86").encode(new(compiled(other))),
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, s.name), data, 0o600); err != nil {
				t.Fatal(err)
			}
			if !load(t, Open(dir), triple) || load(t, Open(dir), triple) {
				t.Error("want a compile and then a hit")
			}
		})
	}
}
