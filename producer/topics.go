package producer

import "github.com/suasion/suasion/pipeline/record"

// Topics names the output topics, which share a prefix.
type Topics struct {
	Prefix string
}

// Task is the topic for one task's messages.
func (t Topics) Task(name string) string { return t.Prefix + "." + name }

// Dead is the topic for records that could not be processed.
func (t Topics) Dead() string { return t.Task(record.DeadLetters) }

// Skipped is the topic that lists posts that were skipped for their language.
func (t Topics) Skipped() string { return t.Task(record.SkippedList) }
