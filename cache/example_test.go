package cache_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/gpuelem/gpuelem/cache"
)

// Code is found again only by the whole of its key.
func ExampleOpen() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	folder := cache.Open(dir, 1<<20)

	key := cache.Key{Source: "__global__ void k() {}", Target: "sm_90"}
	if err := folder.Put(cache.Entry{Key: key, Compiler: "NVRTC 12.9", Code: []byte("cubin")}); err != nil {
		log.Panic(err)
	}
	entry, err := folder.Get(key)
	fmt.Printf("%s from %s, %v\n", entry.Code, entry.Compiler, err)

	key.Target = "sm_80"
	_, err = folder.Get(key)
	fmt.Println(errors.Is(err, fs.ErrNotExist))

	removed, err := folder.Clear()
	fmt.Println(removed.Files, err)
	// Output:
	// cubin from NVRTC 12.9, <nil>
	// true
	// 1 <nil>
}

func ExampleFolder_List() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir) //nolint:errcheck // temporary
	folder := cache.Open(dir, 1<<20)
	key := cache.Key{Source: "__global__ void k() {}", Target: "sm_90"}
	if err := folder.Put(cache.Entry{Key: key, Code: []byte("cubin"), Name: "scale", Variant: "generic"}); err != nil {
		log.Panic(err)
	}

	entries, err := folder.List()
	if err != nil {
		log.Panic(err)
	}
	for _, entry := range entries {
		fmt.Println(entry.Name, entry.Variant, entry.Target)
	}
	// Output: scale generic sm_90
}

// Package elemwise opens this folder, with this size, unless it is given others.
func ExampleDefaultDir() {
	_ = os.Setenv("GPUELEM_CACHE_DIR", "/var/cache/kernels")
	_ = os.Setenv("GPUELEM_CACHE_SIZE", "500MB")
	size, err := cache.DefaultSize()
	fmt.Println(cache.DefaultDir(), size, err)
	// Output: /var/cache/kernels 500000000 <nil>
}

func ExampleReadBundle() {
	key := cache.Key{Source: "__global__ void k() {}", Target: "sm_90"}
	written := cache.Bundle{Targets: []string{"sm_90"}}
	written.Add(cache.Entry{Key: key, Code: []byte("cubin")})
	file := written.Bytes()
	fmt.Println(cache.IsBundle(bufio.NewReader(bytes.NewReader(file))))

	bundle, err := cache.ReadBundle(bytes.NewReader(file))
	if err != nil {
		log.Panic(err)
	}
	entry, ok := bundle.Get(key)
	fmt.Printf("%v %s %v\n", bundle.Targets, entry.Code, ok)

	_, err = cache.ReadBundle(bytes.NewReader(file[:len(file)-1]))
	fmt.Println(errors.Is(err, cache.ErrDamaged))
	// Output:
	// true
	// [sm_90] cubin true
	// true
}
