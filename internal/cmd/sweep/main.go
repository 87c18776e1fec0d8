// Sweep prints a random sample of layouts, as a kernel file for `gpuelem bench`:
//
//	go run ./internal/cmd/sweep -seed 1 > sweep.toml
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/gpuelem/gpuelem/internal/tools/sweep"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("sweep: ")
	seed := flag.Uint64("seed", 1, "which sample to draw")
	bytes := flag.Int("bytes", sweep.FullBytes, "the least that a case reads and writes")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: the file goes to standard output", flag.Arg(0))
	}

	cases, err := sweep.Generate(*seed, *bytes)
	if err != nil {
		log.Fatal(err)
	}
	w := bufio.NewWriter(os.Stdout)
	fmt.Fprintf(w, "# go run ./internal/cmd/sweep -seed %d -bytes %d\n", *seed, *bytes)
	for _, c := range cases {
		fmt.Fprint(w, "\n", c.Entry)
	}
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
}
