package main

import (
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var noError = fixture.NoError

// open returns a scope on a device that has compiled nothing, and has no disk cache.
func open(tb testing.TB) (*elemwise.Device, *elemwise.Scope) {
	tb.Helper()
	dev := devicetest.Uncached(tb)
	return dev, elemwise.NewScope(dev)
}

// inset copies a picture into the middle of a larger one, and returns that part of it.
func inset[P interface {
	draw.Image
	SubImage(image.Rectangle) image.Image
}](create func(image.Rectangle) P, picture image.Image) image.Image {
	part := picture.Bounds().Add(image.Pt(-5, 7))
	larger := create(part.Inset(-3))
	draw.Draw(larger, part, picture, image.Point{}, draw.Src)
	return larger.SubImage(part)
}

func TestTensorsMatchSciPy(t *testing.T) {
	type answers []struct {
		Height, Width         int
		Pix                   []byte
		Size                  [2]int
		Whole, MirroredSquare []float32
	}
	_, scope := open(t)
	for _, c := range fixture.Load[answers](t) {
		check := func(t *testing.T, view *elemwise.Array, want []float32) {
			t.Helper()
			tensor, err := toTensor(view, c.Size[0], c.Size[1])
			noError(t, err)
			if shape := tensor.Shape(); !cmp.Equal(shape, []int{1, 3, c.Size[0], c.Size[1]}) || !tensor.IsContiguous(elemwise.OrderC) {
				t.Errorf("got shape %v and strides %v, want a dense NCHW", shape, tensor.Strides())
			}
			halves, err := elemwise.ToSlice[dtype.F16](tensor)
			noError(t, err)
			var got []float32
			for _, h := range halves {
				got = append(got, h.Float32())
			}
			// No value reaches 4, so rounding to float16 moves it by at most 2^-10.
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0x1p-10+5e-5)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		}
		plain := &image.RGBA{Pix: c.Pix, Stride: 4 * c.Width, Rect: image.Rect(0, 0, c.Width, c.Height)}
		for _, picture := range []image.Image{plain, inset(image.NewRGBA, plain), inset(image.NewNRGBA, plain), inset(image.NewRGBA64, plain)} {
			t.Run(fmt.Sprintf("%T%v", picture, picture.Bounds()), func(t *testing.T) {
				pixels, err := upload(scope, picture)
				noError(t, err)
				check(t, pixels, c.Whole)
				check(t, mirrored(middleSquare(pixels)), c.MirroredSquare)
			})
		}
	}
}

func TestANewSizeCompilesNothing(t *testing.T) {
	dev, scope := open(t)
	for _, size := range []image.Point{{640, 480}, {1, 1}, {2, 7}, {8, 8}, {33, 64}, {side, side}, {1023, 769}, {3840, 2160}, {5001, 3}} {
		pixels, err := upload(scope, image.NewRGBA(image.Rectangle{Max: size}))
		noError(t, err)
		for i, view := range []*elemwise.Array{pixels, middleSquare(pixels), mirrored(pixels)} {
			tensor, err := toTensor(view, side+i, side+75*i)
			noError(t, err)
			noError(t, tensor.Wait(t.Context()))
		}
		if stats := dev.CacheStats(); stats.Compiles != 1 || stats.GenericFallbacks != 0 {
			t.Fatalf("after a picture of %v there are %+v, want one compile in all", size, stats)
		}
	}
}

func TestRun(t *testing.T) {
	t.Setenv("GPUELEM_CACHE_DIR", t.TempDir())
	output := func(paths ...string) string {
		var text strings.Builder
		noError(t, run(&text, paths))
		return text.String()
	}
	save := func(name string, encode func(io.Writer, image.Image) error) string {
		f, err := os.Create(filepath.Join(t.TempDir(), name))
		noError(t, err)
		noError(t, encode(f, sunrise(75, 101)))
		noError(t, f.Close())
		return f.Name()
	}
	own := output()
	if fromFile := output(save("a.png", png.Encode)); strings.Count(own, "float16 [1 3 224 224]") != 4 || !strings.HasSuffix(own, "\n"+fromFile) {
		t.Errorf("its own pictures give\n%s\nand the second as a file gives\n%s", own, fromFile)
	}
	lossy := output(save("a.jpg", func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }))
	if strings.Count(lossy, "(75,101)") != 2 {
		t.Errorf("a JPEG gives\n%s", lossy)
	}
	if err := run(io.Discard, []string{"main.go"}); fmt.Sprint(err) != "main.go: image: unknown format" {
		t.Errorf("a file that is no picture gives %v", err)
	}
}

// BenchmarkResize times the kernel on a picture that is on the device already. Its bytes are the output's.
func BenchmarkResize(b *testing.B) {
	for _, to := range []image.Point{{side, side}, {3840, 2160}} {
		b.Run(fmt.Sprintf("1920x1080 to %dx%d", to.X, to.Y), func(b *testing.B) {
			dev, scope := open(b)
			pixels, err := upload(scope, sunrise(1920, 1080))
			noError(b, err)
			once := func() {
				tensor, err := toTensor(pixels, to.Y, to.X)
				noError(b, err)
				noError(b, tensor.Close())
			}
			once()
			noError(b, dev.Sync(b.Context()))
			b.SetBytes(int64(3 * 2 * to.X * to.Y))
			b.ResetTimer()
			for range b.N { // not b.Loop, which would stop the clock before the wait
				once()
			}
			noError(b, dev.Sync(b.Context()))
		})
	}
}
