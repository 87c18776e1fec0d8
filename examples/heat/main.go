// Heat warms a square plate with a few heaters until its temperature settles, and draws it.
//
//	go run ./examples/heat [-size 192] [-o heat.png]
//
// A step is a stencil over shifted views of one array. Many steps and their residual are one
// graph, so the host launches little, and reads back one number now and then.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"io"
	"log"
	"math"
	"os"

	"github.com/gpuelem/gpuelem/elemwise"
)

func main() {
	size := flag.Int("size", 192, "the `cells` along each side")
	path := flag.String("o", "heat.png", "the picture's `file`")
	flag.Parse()
	log.SetFlags(0)
	dev, err := elemwise.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	// Closing the device frees its arrays and the graph.
	if err := errors.Join(run(context.Background(), dev, os.Stdout, *size, *path), dev.Close()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dev *elemwise.Device, w io.Writer, size int, path string) error {
	// A much larger plate gets so hot that float32's roundings are as large as the residual.
	if size < 16 || size > 1024 {
		return fmt.Errorf("the size must be from 16 to 1024, not %d", size)
	}
	heating, err := elemwise.FromSlice(dev, heaters(size), size, size)
	if err != nil {
		return err
	}
	p, err := newPlate(dev, heating)
	if err != nil {
		return err
	}
	// The residual starts at the heaters' 1, and the plate has settled when it is 1% of that.
	for residual := float32(1); residual > 0.01; {
		if err := p.advance(10); err != nil {
			return err
		}
		if residual, err = p.readResidual(ctx); err != nil {
			return err
		}
		fmt.Fprintf(w, "step %6d  residual %.4f\n", p.steps, residual)
	}

	picture, err := p.draw(ctx)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	if err := os.WriteFile(path, file.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Fprintf(w, "wrote %s, computed on %s\n", path, dev.Info().Name)
	return nil
}

// heaters returns the heat that each cell gains in a step: 1 under three discs, and elsewhere 0.
func heaters(size int) []float32 {
	heating := make([]float32, size*size)
	for i := range heating {
		x, y := float64(i%size)/float64(size), float64(i/size)/float64(size)
		for _, disc := range []struct{ x, y, radius float64 }{{0.28, 0.3, 0.07}, {0.74, 0.4, 0.055}, {0.48, 0.76, 0.045}} {
			if math.Hypot(x-disc.x, y-disc.y) < disc.radius {
				heating[i] = 1
			}
		}
	}
	return heating
}
