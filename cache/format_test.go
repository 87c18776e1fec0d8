package cache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A change to the bytes in this file needs a new format version, and a reader for the old.
const (
	pad         = "\x00\x00\x00\x00\x00\x00\x00"
	keyBytes    = "\x03" + pad + "src" + "\x02" + pad + "-O" + "\x05" + pad + "sm_90"
	codeBytes   = "\x02" + pad + "cc" + "\x04" + pad + "code"
	entryStart  = "gpuelem kernel 1\n" + keyBytes
	entryBytes  = entryStart + codeBytes + "\x01" + pad + "k" + "\x07" + pad + "generic"
	bundleBytes = "gpuelem bundle 1\n" + "\x04" + pad + "toml" + "\x0b" + pad + "sm_80 sm_90" + keyBytes + codeBytes
)

var sample = Entry{Key: Key{"src", "-O", "sm_90"}, Compiler: "cc", Code: []byte("code"), Name: "k", Variant: "generic"}

func sealed(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return append([]byte(text), sum[:]...)
}

func TestEntryFormat(t *testing.T) {
	dir := t.TempDir()
	check(t, Open(dir, roomy).Put(sample))
	got, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("%x.gpukernel", sha256.Sum256([]byte(entryStart)))))
	check(t, err)
	if diff := cmp.Diff(sealed(entryBytes), got); diff != "" {
		t.Errorf("file (-want +got):\n%s", diff)
	}
	wantEntry(t, Open(dir, roomy), sample)

	unnamed, err := readEntry(bytes.NewReader(sealed(entryStart+codeBytes)), sample.id())
	if diff := cmp.Diff(Entry{Key: sample.Key, Compiler: "cc", Code: sample.Code}, unnamed); err != nil || diff != "" {
		t.Errorf("error %v, entry with no labels (-want +got):\n%s", err, diff)
	}
}

func TestBundleFormat(t *testing.T) {
	b := Bundle{Definitions: "toml", Targets: []string{"sm_80", "sm_90"}}
	b.Add(sample)
	if diff := cmp.Diff(sealed(bundleBytes), b.Bytes()); diff != "" {
		t.Errorf("file (-want +got):\n%s", diff)
	}
	got, err := ReadBundle(bytes.NewReader(sealed(bundleBytes)))
	check(t, err)
	if diff := cmp.Diff(&b, got, cmp.AllowUnexported(b)); diff != "" {
		t.Errorf("bundle (-want +got):\n%s", diff)
	}
}

func TestBundleIgnoresTheOrderOfAdds(t *testing.T) {
	var forward, backward Bundle
	for i := range 50 {
		forward.Add(numbered(i))
		backward.Add(numbered(49 - i))
	}
	if !bytes.Equal(forward.Bytes(), backward.Bytes()) {
		t.Error("the two bundles differ")
	}
}

var readers = map[string]func([]byte) error{
	entryBytes: func(data []byte) error {
		_, err := readEntry(bytes.NewReader(data), sample.id())
		return err
	},
	bundleBytes: func(data []byte) error {
		_, err := ReadBundle(bytes.NewReader(data))
		return err
	},
}

func TestEveryCutAndFlipIsDamage(t *testing.T) {
	for text, read := range readers {
		data := sealed(text)
		check(t, read(data))
		for i := range data {
			flipped := slices.Clone(data)
			flipped[i] ^= 1
			for _, bad := range [][]byte{data[:i], flipped, append(slices.Clone(data), data[i])} {
				if err := read(bad); !errors.Is(err, ErrDamaged) {
					t.Errorf("%q: got %v, want ErrDamaged", bad, err)
				}
			}
		}
		// A right checksum does not vouch for the fields.
		for _, bad := range []string{text[:len(text)-1], text + "\x00", text + "\x00" + pad, text + "\xff\xff\xff\xff\xff\xff\xff\xff"} {
			if err := read(sealed(bad)); !errors.Is(err, ErrDamaged) {
				t.Errorf("%q: got %v, want ErrDamaged", bad, err)
			}
		}
	}
}

func TestALaterFormatIsNotDamage(t *testing.T) {
	for text, read := range readers {
		err := read(sealed(strings.Replace(text, " 1\n", " 12\n", 1)))
		if !errors.Is(err, errors.ErrUnsupported) || errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), ` 12"`) {
			t.Errorf("got %v, want ErrUnsupported with the version", err)
		}
	}
}
