// Package display puts results into words for a person at a terminal.
package display

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/pipeline"
)

const (
	// excerptRunes keeps a line within a terminal's usual width.
	excerptRunes = 70
	contextRunes = 20
)

// message has the fields of every message that is shown.
type message struct {
	pipeline.Answer
	Reason string
}

// Style says how the messages of some tasks are shown.
type Style struct {
	Tasks  []pipeline.Task
	Colour bool
}

// Message gives a line for each finding in a message about text. Its offsets must count code points.
func (s Style) Message(value []byte, text string) ([]string, error) {
	var m message
	if err := json.Unmarshal(value, &m); err != nil {
		return nil, err
	}
	var lines []string
	slices.SortStableFunc(m.Labels, func(a, b string) int { return cmp.Compare(m.Scores[b], m.Scores[a]) })
	for _, label := range m.Labels {
		lines = append(lines, fmt.Sprintf("%.2f %s", m.Scores[label], Safe(label)))
	}
	runes := []rune(text)
	// A long text's spans are whole sentences, which need no context.
	ofLongText := slices.ContainsFunc(s.Tasks, func(t pipeline.Task) bool { return t.Name == m.Task && t.AppliesTo == string(bundle.LongText) })
	for _, span := range m.Spans {
		shown := highlight(Excerpt(span.Text), s.Colour)
		if !ofLongText {
			shown = inContext(shown, runes[:span.Start], runes[span.End:], len(runes) <= excerptRunes)
		}
		lines = append(lines, fmt.Sprintf("%.2f %s: %s", span.Score, Safe(span.Label), shown))
	}
	if m.Probabilities != nil {
		lines = append(lines, grade(m.Grade))
	}
	for _, filler := range m.Fillers {
		lines = append(lines, grade(filler.Grade)+": "+Excerpt(filler.Text))
	}
	if len(lines) == 0 {
		return []string{cmp.Or(m.Reason, "nothing found")}, nil
	}
	return lines, nil
}

func grade(g pipeline.Grade) string { return fmt.Sprintf("%.1f of 5, %s", g.Score, Safe(g.Label)) }

// Block indents lines, with a name of the given width before the first.
func Block(name string, width int, lines []string) string {
	var block strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&block, "  %-*s %s\n", width, name, line)
		name = ""
	}
	return block.String()
}

func highlight(s string, colour bool) string {
	if colour {
		return "\x1b[7m" + s + "\x1b[0m"
	}
	return "[" + s + "]"
}

func inContext(shown string, before, after []rune, whole bool) string {
	left, right := "", ""
	if !whole && len(before) > contextRunes {
		left, before = "...", before[len(before)-contextRunes:]
	}
	if !whole && len(after) > contextRunes {
		right, after = "...", after[:contextRunes]
	}
	return left + Safe(string(before)) + shown + Safe(string(after)) + right
}

// Excerpt gives the start of a text as one Safe line.
func Excerpt(s string) string {
	runes := []rune(strings.Join(strings.Fields(s), " "))
	if len(runes) > excerptRunes {
		return Safe(string(runes[:excerptRunes-3])) + "..."
	}
	return Safe(string(runes))
}

// Safe gives s on one line, with an escape for each character that could
// drive a terminal or reorder the line.
func Safe(s string) string {
	var safe strings.Builder
	for _, r := range s {
		switch {
		case unicode.IsSpace(r):
			safe.WriteByte(' ')
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
