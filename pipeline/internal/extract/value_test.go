package extract

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzIsJSON(f *testing.F) {
	for _, s := range []string{
		"", " {} ", "{}x", `{"a":[1,-0.5e+3,true,null,"\u00e9\/"]}`, `[1,]`, `{"a":1,}`, `[01]`, `[1.]`, `[-]`, `[1e]`, `[NaN]`, `[tru]`,
		`["\x"]`, `["\u12"]`, "[\"\t\"]", "[\"\xff\x7f\"]", "[\f]", `{a:1}`, `"open`,
		strings.Repeat("[", maxNesting) + strings.Repeat("]", maxNesting),
		strings.Repeat("[", maxNesting+1) + strings.Repeat("]", maxNesting+1),
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if got := isJSON(s); got != json.Valid([]byte(s)) {
			t.Errorf("%.40q gives %v", s, got)
		}
	})
}
