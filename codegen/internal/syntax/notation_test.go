package syntax

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestNotationMeansWhatSquareBracketsDo(t *testing.T) {
	for notation, brackets := range map[string]string{
		"(m,n),(n,p)->(m,p); a, b -> c":                         "a[m,n], b[n,p] -> c[m,p]",
		"T a, T b -> T c; (m,n),(n,p)->(m,p)":                   "T a[m,n], T b[n,p] -> T c[m,p]",
		" ( n , ) , ( ) -> ( ) , ( n ) ;\n x, k -> s, y;":       "x[n], k -> s, y[n]",
		"(3),(3)->(3); u, v -> w":                               "u[3], v[3] -> w[3]",
		"(),()->(); a, b -> out":                                "a, b -> out",
		"->(n); -> out":                                         "-> out[n]",
		"(n,n)->(n,n); a -> a":                                  "a[n,n] -> a[n,n]",
		"(n)->(); float x -> float out; double x -> double out": "float x[n] -> float out; double x[n] -> double out",
	} {
		got, err := ParseSignatures(notation)
		want, wantErr := ParseSignatures(brackets)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(Span{}, Source{})); diff != "" || err != nil || wantErr != nil {
			t.Errorf("%q: errors %v and %v; (-brackets +notation):\n%s", notation, err, wantErr, diff)
		}
	}
}
