package ordertest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/gpuelem/gpuelem/dtype"
	"github.com/gpuelem/gpuelem/elemwise"
	"github.com/gpuelem/gpuelem/internal/testing/devicetest"
	"github.com/gpuelem/gpuelem/internal/testing/fixture"
)

// Each stream's blocks hold up the others', so tiles start late, and threads append in other orders.
func TestABusyDeviceGivesTheSameBits(t *testing.T) {
	n, streams, repeats := 1<<22+5, 8, 30
	if devicetest.IsThinned() {
		n, streams, repeats = 20000, 2, 2
	}
	k := elemwise.MustKernel("x[n], a, b -> v[m], i[m]", "v = sort(x)[a:b]; i = argsort(x)[a:b]")
	scope := elemwise.NewScope(dev)
	defer scope.Close()
	random, of := rand.New(rand.NewPCG(26, 1)), kindOfElements{dtype.Float32}
	row := append(of.newRow(random, 0, n/2), of.newRow(random, 1, n-n/2)...)
	random.Shuffle(n, func(i, j int) { row[i], row[j] = row[j], row[i] })
	x, order := newMatrix(scope, of.Type, [][]element{row}, asRows), of.argsort(row)
	windows := [][2]int{{0, n}, {0, 1000}, {n - 10, n}, {n / 2, n/2 + n/8}}

	var group errgroup.Group
	results := make([][][]*elemwise.Array, streams)
	for s := range streams {
		stream := fixture.Must(dev.NewStream())
		defer stream.Close()
		group.Go(func() error {
			for i := range repeats {
				w := windows[(s*repeats+i)%len(windows)]
				outputs, err := k.CallAll(x.array, w[0], w[1], elemwise.On(stream))
				if err != nil {
					return err
				}
				results[s] = append(results[s], outputs)
			}
			return nil
		})
	}
	fixture.NoError(t, group.Wait())

	for s := range streams {
		for i, outputs := range results[s] {
			w := windows[(s*repeats+i)%len(windows)]
			want := order[w[0]:w[1]]
			wantRow(t, fmt.Sprint("values of ranks ", w), gathered(row, want), x.download(outputs[0])[0], equal)
			wantRow(t, fmt.Sprint("indices of ranks ", w), want, x.download(outputs[1])[0], equal)
			fixture.NoError(t, outputs[0].Close())
			fixture.NoError(t, outputs[1].Close())
		}
	}
}

func TestPastFourBillionElements(t *testing.T) {
	if dev.Info().Backend == "cpu" {
		t.Skip("needs a GPU, for 50 GiB")
	}
	// x has each value 2^16 + 1 times, so all the answers are known.
	const times = 1<<16 + 1
	const n = times << 16
	scope := elemwise.NewScope(dev)
	defer scope.Close()
	call := func(signature, body string, args ...any) *elemwise.Array {
		return fixture.Must(elemwise.MustKernel(signature, body).Call(append(args, elemwise.On(scope))...))
	}
	want := func(got *elemwise.Array, values ...int64) {
		t.Helper()
		if diff := cmp.Diff(values, fixture.Must(elemwise.ToSlice[int64](got))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	x := call("-> out", "out = uint16(index(0) * 40503)", elemwise.Shape(n))

	sorted := call("x[n] -> out[n]", "out = sort(x)", x)
	want(call("s[n], times -> wrong", "wrong = sum(s != arange(n) // times)", sorted, times), 0)
	want(call("s[n] -> out[3]", "out = searchsorted(s, uint16([0, 40000, 65535]), side='right')", sorted), times, 40001*times, n)
	fixture.NoError(t, sorted.Close())

	want(call("x[n] -> out[3]", "out = int64(quantile(x, [0, 0.5, 1], method='higher'))", x), 0, 1<<15, 1<<16-1)
	want(call("x[n] -> out[2]", "out = argsort(uint32(x == 0))[-2:]", x), n-2<<16, n-1<<16)

	// A stable order of ties makes the indices distinct too.
	order := call("x[n] -> out[n]", "out = argsort(uint8(x))", x)
	want(call("x[n], i[n] -> wrong", `a = uint8(x[i[:-1]]); b = uint8(x[i[1:]])
		wrong = sum((a > b) | ((a == b) & (i[:-1] >= i[1:])))`, x, order), 0)
}
