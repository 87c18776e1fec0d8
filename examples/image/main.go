// Image turns pictures into the input of a network: float16, NCHW, 224 by 224, and
// normalised as for ImageNet. It crops each to its middle square, and also mirrors it.
//
//	go run ./examples/image [PICTURE.png|PICTURE.jpg ...]
//
// With no file, it draws pictures of its own.
package main

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"log"
	"os"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/elemwise/ufunc"
)

const side = 224

func main() {
	log.SetFlags(0)
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, paths []string) (err error) {
	dev, err := elemwise.Open("auto")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()

	if len(paths) == 0 {
		return errors.Join(report(w, dev, sunrise(1920, 1080)), report(w, dev, sunrise(75, 101)))
	}
	for _, path := range paths {
		picture, err := load(path)
		if err == nil {
			err = report(w, dev, picture)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// report prints the mean colour of each tensor's left half, which shows the mirror's effect.
func report(w io.Writer, dev *elemwise.Device, picture image.Image) error {
	scope := elemwise.NewScope(dev)
	defer scope.Close() //nolint:errcheck // it only frees memory

	pixels, err := upload(scope, picture)
	if err != nil {
		return err
	}
	square := middleSquare(pixels)
	for i, view := range []*elemwise.Array{square, mirrored(square)} {
		tensor, err := toTensor(view, side, side)
		if err != nil {
			return err
		}
		left := tensor.Index(elemwise.At(0), elemwise.All(), elemwise.All(), elemwise.Range(0, side/2))
		means, err := ufunc.Mean.Call(left, elemwise.Axis(1, 2), elemwise.DType(dtype.Float32))
		if err != nil {
			return err
		}
		rgb, err := elemwise.ToSlice[float32](means)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(w, "%-11v %-8s -> %s %v, mean of the left half %.2f\n",
			picture.Bounds().Size(), [...]string{"cropped", "mirrored"}[i], tensor.DType(), tensor.Shape(), rgb)
		if err != nil {
			return err
		}
	}
	return nil
}

func load(path string) (image.Image, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	picture, _, err := image.Decode(f)
	return picture, err
}

// sunrise draws a disc to the left of the middle, on a sky that brightens downwards.
func sunrise(width, height int) *image.RGBA {
	picture, radius := image.NewRGBA(image.Rect(0, 0, width, height)), min(width, height)/5
	for y := range height {
		for x := range width {
			c := color.RGBA{R: uint8(200 * y / height), G: 120, B: 220, A: 255}
			if dx, dy := x-width/2+radius, y-height/2; dx*dx+dy*dy < radius*radius {
				c = color.RGBA{R: 255, G: 210, A: 255}
			}
			picture.SetRGBA(x, y, c)
		}
	}
	return picture
}
