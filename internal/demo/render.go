package demo

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/suasion/suasion/internal/cli/display"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

const topicColumnWidth = 21

// sample is an input record, as far as it can be read.
type sample struct {
	Text          string
	Clarification *task.Clarification
}

// render lists each sample with the messages that came of it.
func render(input string, samples [][]byte, topics []string, published map[string][]record.Record, style display.Style) (string, error) {
	var report strings.Builder
	for offset, value := range samples {
		var s sample
		if json.Unmarshal(value, &s) != nil {
			s.Text = string(value)
		} else if s.Clarification != nil {
			s.Text = s.Clarification.Sentence
		}
		fmt.Fprintf(&report, "%s %d: %s\n", input, offset, display.Excerpt(s.Text))
		for _, topic := range topics {
			for _, r := range published[topic] {
				if header(r, producer.HeaderSourceOffset) != strconv.Itoa(offset) {
					continue
				}
				lines, err := describe(r, s.Text, style)
				if err != nil {
					return "", err
				}
				report.WriteString(display.Block(topic, topicColumnWidth, lines))
			}
		}
		report.WriteString("\n")
	}
	return report.String(), nil
}

func describe(r record.Record, text string, style display.Style) ([]string, error) {
	if reason := header(r, producer.HeaderReason); reason != "" {
		return []string{reason}, nil
	}
	return style.Message(r.Value, text)
}

func header(r record.Record, key string) string {
	if i := slices.IndexFunc(r.Headers, func(h record.Header) bool { return h.Key == key }); i >= 0 {
		return string(r.Headers[i].Value)
	}
	return ""
}
