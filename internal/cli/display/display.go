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
	"github.com/suasion/suasion/internal/task"
)

const (
	// excerptRunes keeps a line within a terminal's usual width.
	excerptRunes = 70
	contextRunes = 20
)

// message has the fields of every task's answer.
type message struct {
	Task, Reason string
	task.LabelsAnswer
	task.SpansAnswer
	task.FillersAnswer
}

// Message gives a line for each finding in a message about text. Its offsets must count code points.
func Message(value []byte, text string, colour bool) ([]string, error) {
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
	for _, span := range m.Spans {
		shown := highlight(Excerpt(span.Text), colour)
		if m.Task == bundle.Spans {
			shown = inContext(shown, runes[:span.Start], runes[span.End:], len(runes) <= excerptRunes)
		}
		lines = append(lines, fmt.Sprintf("%.2f %s: %s", span.Score, Safe(span.Label), shown))
	}
	for _, grade := range m.Fillers {
		lines = append(lines, fmt.Sprintf("%.1f of 5, %s: %s", grade.Score, Safe(grade.Label), Excerpt(grade.Text)))
	}
	if len(lines) == 0 {
		return []string{cmp.Or(m.Reason, "nothing found")}, nil
	}
	return lines, nil
}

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
