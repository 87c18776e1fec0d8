package emit

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// mistakes lists what is wrong with a library. A helper uses another if it has its name anywhere
// outside a comment, so the cure may be to rename a variable or a member.
func (l library) mistakes() (found []string) {
	for i, h := range l.helpers {
		if other := l.index[h.Name]; other != i {
			found = append(found, fmt.Sprintf("%s is in both %s and %s", h.Name, h.file, l.helpers[other].file))
		}
		for _, j := range h.uses {
			switch used := l.helpers[j]; {
			case used.layer > h.layer:
				found = append(found, fmt.Sprintf("%s in %s uses %s from %s, a higher layer", h.Name, h.file, used.Name, used.file))
			case j > i:
				found = append(found, fmt.Sprintf("%s and %s are in a cycle", h.Name, used.Name))
			}
		}
	}
	return found
}

func TestTheDeviceLibraryIsInLayers(t *testing.T) {
	for _, mistake := range deviceLibrary().mistakes() {
		t.Error(mistake)
	}
}

func libraryOf(files map[string]string) library {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte("// A heading.\n" + text)}
	}
	return newLibrary(readHelpers(fsys))
}

func TestHelpersComeAfterWhatTheyUse(t *testing.T) {
	l := libraryOf(map[string]string{
		"block/a.cuh": "//: last\n",
		"math/a.cuh":  "//: caller\ncallee(); // not last\n//: callee\nsecond();\n",
		"math/b.cuh":  "//: unused\n",
		"math/c.cuh":  "//: first\n//: second\n",
	})
	var got []string
	for _, h := range l.helpers {
		got = append(got, h.Name)
	}
	if diff := cmp.Diff([]string{"first", "second", "callee", "caller", "unused", "last"}, got); diff != "" {
		t.Errorf("the order (-want +got):\n%s", diff)
	}
}

func TestMistakesInALibraryAreFound(t *testing.T) {
	l := libraryOf(map[string]string{
		"math/a.cuh": "//: odd\neven();\n//: even\nodd();\n//: twice\n",
		"warp/a.cuh": "//: low\nhigh();\n//: twice\n",
		"grid/a.cuh": "//: high\n",
	})
	want := []string{
		"even and odd are in a cycle",
		"twice is in both math/a.cuh and warp/a.cuh",
		"low in warp/a.cuh uses high from grid/a.cuh, a higher layer",
	}
	if diff := cmp.Diff(want, l.mistakes()); diff != "" {
		t.Errorf("the mistakes (-want +got):\n%s", diff)
	}
}
