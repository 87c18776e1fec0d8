package npy_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/npy"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var check = fixture.NoError

func TestMain(m *testing.M) { devicetest.Main(m, new(*elemwise.Device)) }

var open = devicetest.Open

func load(t *testing.T, dev *elemwise.Device, name string) *elemwise.Array {
	t.Helper()
	a, err := npy.Load(dev, filepath.Join("testdata", name))
	check(t, err)
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

func testFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	check(t, err)
	return data
}

func written(t *testing.T, a *elemwise.Array) []byte {
	t.Helper()
	var b bytes.Buffer
	check(t, npy.Write(&b, a))
	return b.Bytes()
}

func withHeader(text string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(text))), text...)
}

func withShape(tuple string) []byte {
	return withHeader("{'descr': '<f4', 'fortran_order': False, 'shape': " + tuple + "}")
}

func TestLoadAndStat(t *testing.T) {
	type layout struct {
		Type           dtype.Type
		Shape, Strides []int
	}
	dev := open(t)
	for _, c := range []struct {
		name, text string
		want       layout
	}{
		{"int32.npy", "[[0 1 2]\n [3 4 5]]", layout{dtype.Int32, []int{2, 3}, []int{3, 1}}},
		{"fortran.npy", "[[0 1 2]\n [3 4 5]]", layout{dtype.Int32, []int{2, 3}, []int{1, 2}}},
		{"bfloat16.npy", "[[0. 1. 2.]\n [3. 4. 5.]]", layout{dtype.BFloat16, []int{2, 3}, []int{3, 1}}},
	} {
		loaded := load(t, dev, c.name)
		if got := loaded.String(); got != c.text {
			t.Errorf("%s holds\n%s\nwant\n%s", c.name, got, c.text)
		}
		placeholder, err := npy.Stat(filepath.Join("testdata", c.name))
		check(t, err)
		for _, a := range []*elemwise.Array{loaded, placeholder} {
			if diff := cmp.Diff(c.want, layout{a.DType(), a.Shape(), a.Strides()}); diff != "" {
				t.Errorf("%s (-want +got):\n%s", c.name, diff)
			}
		}
	}
}

func TestWriteMatchesNumPy(t *testing.T) {
	dev := open(t)
	savedAs := map[string]string{
		"fortran": "fortran", "scalar": "scalar", "empty": "empty", "many_axes": "many_axes",
		"big_int32": "int32", "big_complex64": "complex64", "loose_bool": "bool",
		"version2": "int32", "version3": "int32",
	}
	for _, typ := range dtype.All() {
		savedAs[typ.String()] = typ.String()
		if got := load(t, dev, typ.String()+".npy").DType(); got != typ {
			t.Errorf("%s.npy loads as %s", typ, got)
		}
	}
	for from, to := range savedAs {
		if diff := cmp.Diff(testFile(t, to+".npy"), written(t, load(t, dev, from+".npy"))); diff != "" {
			t.Errorf("%s (-numpy +got):\n%s", from, diff)
		}
	}
	view := load(t, dev, "int32.npy").Slice("::-1, ::2")
	if diff := cmp.Diff(testFile(t, "strided.npy"), written(t, view)); diff != "" {
		t.Errorf("a strided view (-numpy +got):\n%s", diff)
	}
}

func TestReadSeveralFromOneStream(t *testing.T) {
	dev := open(t)
	python2 := append(withHeader(`{"shape":(2L,),"fortran_order":False,"descr":"|u1"}`), 7, 9)
	stream := bytes.NewReader(append(testFile(t, "scalar.npy"), python2...))
	for _, want := range []string{"2.5", "[7 9]"} {
		a, err := npy.Read(dev, stream)
		check(t, err)
		if got := a.String(); got != want {
			t.Errorf("read %s, want %s", got, want)
		}
		check(t, a.Close())
	}
	if _, err := npy.Read(dev, stream); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v, want io.EOF", err)
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	dev := open(t)
	whole := testFile(t, "version2.npy")
	for n := 1; n < len(whole); n++ {
		if _, err := npy.Read(dev, bytes.NewReader(whole[:n])); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("the first %d bytes: %v, want io.ErrUnexpectedEOF", n, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	dev := open(t)
	path := filepath.Join(t.TempDir(), "bad.npy")
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "the file is empty"},
		{[]byte("1,2\n"), "not a .npy file"},
		{testFile(t, "archive.npz"), "this is an .npz archive"},
		{testFile(t, "objects.npy"), "the array holds Python objects"},
		{testFile(t, "records.npy"), "the array holds structured records"},
		{testFile(t, "strings.npy"), "the array holds strings"},
		{testFile(t, "dates.npy"), "the array holds dates"},
		{testFile(t, "int32.npy")[:140], "the header promises 24 bytes of int32 data, but only 12 follow"},
		{[]byte("\x93NUMPY\x04\x00"), "unknown format version 4.0"},
		{[]byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"), "the header claims to be 4294967295 bytes long"},
		{withHeader("{'descr': '<f16', 'fortran_order': False, 'shape': ()}"), `unsupported element type "<f16"`},
		{withHeader("{'descr': '', 'fortran_order': False, 'shape': ()}"), `unsupported element type ""`},
		{withShape("(-1,)"), "damaged header"},
		{withShape("(1000000000000,)"), "the header promises 4000000000000 bytes"},
		{withShape("(99999999999999999999,)"), "the header claims an axis of 99999999999999999999 elements"},
		{withShape("(4611686018427387904,)"), "the header claims an impossible array"},
		{withShape("(4294967296, 4294967296)"), "the header claims an impossible array"},
		{withShape("(" + strings.Repeat("1,", 65) + ")"), "the header claims an impossible array"},
	} {
		check(t, os.WriteFile(path, c.data, 0o666))
		_, readErr := npy.Read(dev, bytes.NewReader(c.data))
		if readErr == nil || !strings.HasPrefix(readErr.Error(), c.want) {
			t.Errorf("Read: %v, want %s", readErr, c.want)
			continue
		}
		_, loadErr := npy.Load(dev, path)
		_, statErr := npy.Stat(path)
		for _, err := range []error{loadErr, statErr} {
			if want := path + ": " + readErr.Error(); err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

func TestSaveIsAllOrNothing(t *testing.T) {
	dev, dir := open(t), t.TempDir()
	path, link := filepath.Join(dir, "a.npy"), filepath.Join(dir, "link.npy")
	a := load(t, dev, "int32.npy")
	check(t, npy.Save(path, load(t, dev, "scalar.npy")))
	check(t, os.Symlink(path, link))
	check(t, npy.Save(link, a))

	for what, err := range map[string]error{
		"a bad view":          npy.Save(path, a.Slice("9")),
		"a placeholder":       npy.Save(path, elemwise.Placeholder(dtype.Int32, 2)),
		"nil":                 npy.Save(path, nil),
		"over a folder":       npy.Save(dir, a),
		"in a missing folder": npy.Save(filepath.Join(dir, "missing", "a.npy"), a),
	} {
		if err == nil {
			t.Errorf("saving %s succeeded", what)
		}
	}

	got, err := os.ReadFile(path)
	check(t, err)
	if diff := cmp.Diff(testFile(t, "int32.npy"), got); diff != "" {
		t.Errorf("the file (-want +got):\n%s", diff)
	}
	entries, err := os.ReadDir(dir)
	check(t, err)
	if len(entries) != 2 {
		t.Errorf("the folder holds %v, want only the file and the link", entries)
	}
}
