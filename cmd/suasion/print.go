package main

import (
	"fmt"
	"io"
	"os"

	"github.com/suasion/suasion/internal/cli/display"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

const (
	taskColumnWidth = 12
	replacedReason  = "replaced by an edit"
)

type unscoredLine struct {
	ID      string         `json:"id"`
	Author  string         `json:"author,omitempty"`
	Outcome record.Outcome `json:"outcome"`
	Reason  string         `json:"reason"`
}

func printResult(out io.Writer, result record.Result) error {
	for _, id := range result.Replaced {
		if err := printJSON(out, unscoredLine{ID: id, Outcome: record.Deleted, Reason: replacedReason}); err != nil {
			return err
		}
	}
	if result.Outcome != record.Scored {
		return printJSON(out, unscoredLine{result.ID, result.Author, result.Outcome, result.Reason})
	}
	for _, message := range result.Messages {
		if !message.IsAnswer() {
			continue // a tombstone means nothing outside a topic
		}
		if _, err := fmt.Fprintf(out, "%s\n", message.Value); err != nil {
			return err
		}
	}
	return nil
}

func printPretty(out io.Writer, result record.Result, style display.Style) error {
	report := display.Safe(result.ID) + ": " + display.Excerpt(result.Text) + "\n"
	if result.Outcome != record.Scored {
		report += display.Block(string(result.Outcome), taskColumnWidth, []string{display.Safe(result.Reason)})
	}
	for _, id := range result.Replaced {
		report += display.Block("replaces", taskColumnWidth, []string{display.Safe(id)})
	}
	if result.Priority != nil && *result.Priority > 0 {
		report += display.Block("priority", taskColumnWidth, []string{fmt.Sprintf("%.3f", *result.Priority)})
	}
	for _, message := range result.Messages {
		if message.IsAnswer() {
			lines, err := style.Message(message.Value, result.Text)
			if err != nil {
				return err
			}
			report += display.Block(message.Task, taskColumnWidth, lines)
		}
	}
	_, err := fmt.Fprintln(out, report)
	return err
}

func printJSON(out io.Writer, value any) error {
	line, err := pipeline.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintf(out, "%s\n", line)
	}
	return err
}

func wantsColour(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }
