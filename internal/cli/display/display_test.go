package display_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/cli/display"
)

func TestASpanIsShownInItsContext(t *testing.T) {
	const message = `{"task": "spans", "spans": [{"label": "Smears", "start": %d, "end": %d, "text": "vile", "score": 0.756}]}`
	padding := strings.Repeat("é", 50)
	for _, c := range []struct {
		text   string
		start  int
		colour bool
		want   string
	}{
		{"🙂 a vile\nplan", 4, false, "0.76 Smears: 🙂 a [vile] plan"},
		{"vile", 0, true, "0.76 Smears: \x1b[7mvile\x1b[0m"},
		{padding + "vile" + padding, 50, false, "0.76 Smears: ..." + padding[:40] + "[vile]" + padding[:40] + "..."},
		{"\x1b[2J\u009b\u202evile\a", 6, false, `0.76 Smears: \x1b[2J\u009b\u202e[vile]\a`},
	} {
		lines, err := display.Style{Colour: c.colour}.Message(fmt.Appendf(nil, message, c.start, c.start+4), c.text)
		if err != nil || len(lines) != 1 || lines[0] != c.want {
			t.Errorf("got %q (%v), want %q", lines, err, c.want)
		}
	}
}
