package service

import (
	"go.uber.org/zap"

	"github.com/suasion/suasion/pipeline/record"
)

// quietStreak is far more consecutive skipped records, such as likes, than a real stream has.
const quietStreak = 1000

// warnIfAllSkipped logs a warning when a wrong rule makes a busy topic look quiet.
func warnIfAllSkipped(log *zap.Logger) func(record.Result) {
	streak, warnAt := 0, quietStreak
	return func(result record.Result) {
		if result.Outcome != record.Skipped {
			streak, warnAt = 0, quietStreak
		} else if streak++; streak == warnAt {
			warnAt *= 10
			log.Warn("all the latest records were skipped; try the input settings with suasion check",
				zap.Int("records", streak), zap.String("reason", string(result.Cause)))
		}
	}
}
