package speed

import (
	"testing"

	"github.com/suasion/suasion/pipeline"
)

func TestEachKindOfDifferenceBreaksAgreementUnlessItIsRare(t *testing.T) {
	answers := func(edit func(*pipeline.Answer)) map[string]pipeline.Answer {
		answer := pipeline.Answer{Labels: []string{"Smears"}, Scores: map[string]float64{"Smears": 0.8}, Spans: []pipeline.Span{{Label: "Smears", End: 4}}}
		answer.Probabilities = map[string]float64{"HIGH": 0.5}
		edit(&answer)
		return map[string]pipeline.Answer{"task": answer}
	}
	rounded := func(a *pipeline.Answer) { a.Scores["Smears"] += 0.004 }
	for name, edit := range map[string]func(*pipeline.Answer){
		"label":       func(a *pipeline.Answer) { a.Labels = nil },
		"grade":       func(a *pipeline.Answer) { a.Label = "HIGH" },
		"score":       func(a *pipeline.Answer) { a.Scores["Smears"] = 0.75 },
		"probability": func(a *pipeline.Answer) { a.Probabilities["HIGH"] = 0.55 },
		"span":        func(a *pipeline.Answer) { a.Spans[0].End = 5 },
	} {
		for differing, want := range map[int]bool{2: true, 20: false} {
			var agreement Agreement
			for post := range 100 {
				theirs := rounded
				if post < differing {
					theirs = edit
				}
				agreement.Add(answers(func(*pipeline.Answer) {}), answers(theirs))
			}
			if agreement.IsWithin(rounding) != want {
				t.Errorf("another %s in %d posts: %s", name, differing, agreement)
			}
		}
	}
}
