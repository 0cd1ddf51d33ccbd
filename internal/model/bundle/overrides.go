package bundle

// MaxWeight keeps the highest priorities apart after rounding.
const MaxWeight = 100

// Overrides replace a multi-label head's values, by label, while a program runs. They are never saved.
type Overrides struct {
	Weights, Thresholds map[string]float64
}

// Override applies o to one task. It changes the bundle's ID, since it changes the answers.
func (b *Bundle) Override(task string, o Overrides) error {
	b.Tasks[task].Overrides = o
	return b.rehash()
}

// Target is what calibration aimed a multi-label task's thresholds at, in place of the best F1. A zero field is no target.
type Target struct {
	// Precision is the least for each label.
	Precision float64 `json:"precision,omitempty"`
	// FalseAlarms is the greatest share of the texts with no true label that may get any.
	FalseAlarms float64 `json:"false_alarms,omitempty"`
}
