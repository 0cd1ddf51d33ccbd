package main

import (
	"context"
	"time"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// ceilingPosts is enough for the share that each tier gets to be right within about a hundredth.
const ceilingPosts = 4000

const ceilingWindow = 3 * time.Second

// ceilingOf measures the graphs for techniques and spans on a workload's first posts. Slow models take one in stride of them.
func ceilingOf(models string, w workload, stride int) measure {
	return func(ctx context.Context) (float64, error) {
		engine, err := inference.Runtime{}.Config([]string{models}, []string{bundle.Techniques, bundle.Spans})
		if err != nil {
			return 0, err
		}
		texts := make([]string, ceilingPosts/stride)
		for i := range texts {
			texts[i] = w.text(i)
		}
		return inference.MeasureCeiling(ctx, engine, task.Options{LongTextWords: config.DefaultDiscourseMinWords}, texts, ceilingWindow)
	}
}
