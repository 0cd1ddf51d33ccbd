package task

import (
	"encoding/json"
	"slices"
	"strconv"
)

// scoreKey is a label, and the same as a JSON key with its colon.
type scoreKey struct{ label, quoted string }

func newScoreKeys(labels []string) (keys []scoreKey) {
	for _, label := range slices.Sorted(slices.Values(labels)) {
		quoted, _ := json.Marshal(label) // which cannot fail for a string
		keys = append(keys, scoreKey{label, string(quoted) + ":"})
	}
	return keys
}

// Marshal gives what json.Marshal would for one of the task's answers. That
// would sort and quote all of a multi-label task's labels again for each post.
func (t *Task) Marshal(answer Answer) ([]byte, error) {
	a, ok := answer.(LabelsAnswer)
	if !ok {
		return json.Marshal(answer)
	}
	labels, err := json.Marshal(a.Labels)
	object := append(append(append(make([]byte, 0, 1024), `{"labels":`...), labels...), `,"scores":{`...)
	for _, key := range t.scoreKeys {
		score := a.Scores[key.label]
		if !(score >= 0 && score <= 1) {
			return json.Marshal(answer) // which has its own way with NaN and the like
		}
		object = append(strconv.AppendFloat(append(object, key.quoted...), score, 'f', -1, 64), ',')
	}
	return slices.Concat(object[:len(object)-1], []byte("}}")), err
}
