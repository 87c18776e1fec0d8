package difftest_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"math/big"
	"os"
	"slices"
	"testing"

	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

var export = flag.String("export", "", "a file to write programs to in Python, as testdata/generate.py asks")

// question is a program in Python, and a core of each of its calls that the interpreter can decide.
type question struct {
	Python  string
	Outputs []string
	Cores   []map[string]pythonValue
}

type pythonValue struct {
	Type    string
	Shape   []int
	Data    []*big.Int
	IsInput bool
}

// ask returns a seed's question as JSON, and the interpreter's answer as generate.py writes NumPy's.
func ask(t *testing.T, seed int) (text, answer string) {
	t.Helper()
	p := generate(seed)
	q := question{Python: p.python(), Outputs: texts(p.outputs(), func(a argument) string { return a.name })}
	for _, c := range callsOf(seed) {
		c.cores = 1
		want, err := expect(p, c)
		if err != nil {
			continue
		}
		core := map[string]pythonValue{}
		for name, v := range c.names(p, 0) {
			core[name] = pythonValue{v.typ.name, append([]int{}, v.shape...), v.cells, v.isInput}
		}
		q.Cores = append(q.Cores, core)
		if want.fault != "" {
			answer += "error\n"
			continue
		}
		for _, name := range q.Outputs {
			answer += "[" + joined(slices.Concat(want.outputs[name]...), (*big.Int).String) + "]\n"
		}
	}
	encoded, err := json.Marshal(q)
	fixture.NoError(t, err)
	return string(encoded), answer
}

func digest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

func TestInterpreterAgreesWithNumPy(t *testing.T) {
	if *export != "" {
		file, err := os.Create(*export)
		fixture.NoError(t, err)
		defer file.Close()
		for seed := range *programs {
			text, _ := ask(t, seed)
			_, err := fmt.Fprintln(file, text)
			fixture.NoError(t, err)
		}
		return
	}
	answers := fixture.Load[[]struct{ Question, Answer string }](t)
	for seed, numpy := range answers[:fixture.SampleSize(len(answers), 100)] {
		text, answer := ask(t, seed)
		if digest(text) != numpy.Question {
			t.Fatalf("seed %d is not the program that NumPy ran: run testdata/generate.py", seed)
		}
		if digest(answer) != numpy.Answer {
			t.Errorf("seed %d: NumPy has another answer for\n%s\nThe interpreter's is\n%.1000s", seed, generate(seed).python(), answer)
		}
	}
}
