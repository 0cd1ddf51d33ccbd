package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/suasion/suasion/internal/model/bundle"
)

// Recipe has the keys that an import writes, for a new model or for tuning. The trainer knows more.
type Recipe struct {
	Name string `yaml:"name"`

	Tune        string `yaml:"tune,omitempty"`
	Task        string `yaml:"task,omitempty"`
	Corrections string `yaml:"corrections,omitempty"`
	Posts       string `yaml:"posts,omitempty"`

	GroupWords int                   `yaml:"group_words,omitempty"`
	Tasks      map[string]recipeTask `yaml:"tasks,omitempty"`
	Members    []map[string]any      `yaml:"members,omitempty"`

	Validation string `yaml:"validation"`
}

type recipeTask struct {
	Kind       bundle.Kind `yaml:"kind,omitempty"`
	Locates    string      `yaml:"locates,omitempty"`
	Labels     []string    `yaml:"labels"`
	MaxIoU     *float64    `yaml:"max_iou,omitempty"`
	LossWeight float64     `yaml:"loss_weight,omitempty"`
}

// Write saves the recipe.
func (r Recipe) Write(path string) error {
	content, err := yaml.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

// CheckSaved refuses a recipe from an earlier import, perhaps edited since, that would train something else than r.
func (r Recipe) CheckSaved(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var saved Recipe
	if err := yaml.Unmarshal(content, &saved); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if fault := r.missingFrom(saved); fault != "" {
		return fmt.Errorf("%s is from an earlier import, and %s: delete it to have it written anew", path, fault)
	}
	return nil
}

func (r Recipe) missingFrom(saved Recipe) string {
	if saved.Tune != r.Tune || cmp.Or(saved.Task, bundle.Techniques) != cmp.Or(r.Task, bundle.Techniques) {
		if saved.Tune == "" {
			return "tunes no bundle"
		}
		return fmt.Sprintf("tunes the %s of %s", cmp.Or(saved.Task, bundle.Techniques), saved.Tune)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Tasks)) {
		if r.Tasks[name].MaxIoU != nil { // spans, which a user may have left out
			continue
		}
		for _, label := range r.Tasks[name].Labels {
			if !slices.Contains(saved.Tasks[name].Labels, label) {
				return fmt.Sprintf("has no label %q for the task %s", label, name)
			}
		}
	}
	return ""
}
