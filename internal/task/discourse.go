package task

import "github.com/suasion/suasion/internal/model/bundle"

// Discourse gives the parts of an argument, in texts long enough to make one.
var Discourse = &Task{
	Name: bundle.Discourse,
	Applies: func(post *Post, options Options) bool {
		return len(post.Text.Words) >= max(1, options.DiscourseMinWords)
	},
	Encode: encodeText,
	Answer: func(post *Post, predictions Predictions, options Options) Answer {
		return spansOf(bundle.Discourse, post, predictions, options)
	},
}
