package lines_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/lines"
)

func TestEach(t *testing.T) {
	for content, want := range map[string]string{
		"a\nb\n":                            "1:a 2:b ",
		"\ufeffa\r\n\r\n \t\r\nb":           "1:a 4:b ",
		"\x00\x00a\n\x00\nb\x00\x00":        "1:a 3:b ",
		"\x00\x00\x00\x01\x07{}":            "1:{} ",
		strings.Repeat("\x00", 1<<17) + "a": "1:a ",
		"12345\r\n123456\n":                 "1:12345 2:long ",
		strings.Repeat("x", 1<<22) + "\nb":  "1:long 2:b ",
		strings.Repeat(" ", 1<<17) + "a\nb": "1:long 2:b ",
		"":                                  "",
	} {
		got := ""
		err := lines.Each(input.NewWindow(strings.NewReader(content)), 5, func(number int, line []byte) error {
			if len(line) > 1<<17 {
				t.Errorf("%d bytes were held for one line", len(line))
			}
			if len(line) > 5 {
				line = []byte("long")
			}
			got += fmt.Sprintf("%d:%s ", number, line)
			return nil
		})
		if err != nil || got != want {
			t.Errorf("%.20q: got %q (%v), want %q", content, got, err, want)
		}
	}
}
