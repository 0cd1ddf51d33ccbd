package demo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/task"
	"github.com/suasion/suasion/producer"
	"github.com/suasion/suasion/record"
)

// excerptRunes keeps a line within a terminal's usual width.
const excerptRunes = 70

// sample is an input record, as far as it can be read.
type sample struct {
	Text          string
	Clarification *task.Clarification
}

// message has the fields of every task's answer.
type message struct {
	Task string
	task.TechniquesAnswer
	task.SpansAnswer
	task.PlausibilityAnswer
}

// render lists each sample with the messages that came of it.
func render(input string, samples [][]byte, topics []string, published map[string][]record.Record, colour bool) (string, error) {
	var report strings.Builder
	for offset, value := range samples {
		var s sample
		if json.Unmarshal(value, &s) != nil {
			s.Text = string(value)
		} else if s.Clarification != nil {
			s.Text = s.Clarification.Sentence
		}
		fmt.Fprintf(&report, "%s %d: %s\n", input, offset, excerpt(s.Text))
		for _, topic := range topics {
			for _, r := range published[topic] {
				if header(r, producer.HeaderSourceOffset) != strconv.Itoa(offset) {
					continue
				}
				lines, err := describe(r, s.Text, colour)
				if err != nil {
					return "", err
				}
				name := topic
				for _, line := range lines {
					fmt.Fprintf(&report, "  %-21s %s\n", name, line)
					name = ""
				}
			}
		}
		report.WriteString("\n")
	}
	return report.String(), nil
}

func describe(r record.Record, text string, colour bool) ([]string, error) {
	if reason := header(r, producer.HeaderReason); reason != "" {
		return []string{reason}, nil
	}
	var m message
	if err := json.Unmarshal(r.Value, &m); err != nil {
		return nil, err
	}
	var lines []string
	slices.SortStableFunc(m.Labels, func(a, b string) int { return cmp.Compare(m.Scores[b], m.Scores[a]) })
	for _, label := range m.Labels {
		lines = append(lines, fmt.Sprintf("%.2f %s", m.Scores[label], label))
	}
	for _, span := range m.Spans {
		shown := highlight(excerpt(span.Text), colour)
		if runes := []rune(text); m.Task == bundle.Spans && len(runes) <= excerptRunes {
			shown = string(runes[:span.Start]) + shown + string(runes[span.End:])
		}
		lines = append(lines, fmt.Sprintf("%.2f %s: %s", span.Score, span.Label, shown))
	}
	for _, grade := range m.Fillers {
		lines = append(lines, fmt.Sprintf("%.1f of 5, %s: %s", grade.Score, grade.Label, grade.Text))
	}
	if len(lines) == 0 {
		return []string{"nothing found"}, nil
	}
	return lines, nil
}

func highlight(s string, colour bool) string {
	if colour {
		return "\x1b[7m" + s + "\x1b[0m"
	}
	return "[" + s + "]"
}

func excerpt(s string) string {
	runes := []rune(strings.Join(strings.Fields(s), " "))
	if len(runes) > excerptRunes {
		return string(runes[:excerptRunes-3]) + "..."
	}
	return string(runes)
}

func header(r record.Record, key string) string {
	if i := slices.IndexFunc(r.Headers, func(h record.Header) bool { return h.Key == key }); i >= 0 {
		return string(r.Headers[i].Value)
	}
	return ""
}
