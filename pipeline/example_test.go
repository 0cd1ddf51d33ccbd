package pipeline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// The examples use the tests' tiny model. Leave Models out to get the starter models.
var models = []string{"../internal/testdata/toy"}

func ExamplePipeline_Score() {
	p, err := pipeline.Open(pipeline.Options{Models: models})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = p.Close() }()

	result, err := p.Score(context.Background(), "the vile crook in the garden")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Answers["techniques"].Labels)
	for _, span := range result.Answers["spans"].Spans {
		fmt.Println(span.Label, span.Start, span.End, span.Text)
	}
	// Output:
	// [Insult]
	// Insult 4 14 vile crook
}

func ExamplePipeline_Stream() {
	p, err := pipeline.Open(pipeline.Options{Models: models, Input: pipeline.Input{ID: "key", Text: []string{"body"}}})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = p.Close() }()

	records, results := make(chan record.Record), make(chan record.Result)
	go func() {
		defer close(records)
		records <- record.Record{Value: []byte(`{"key": "a", "body": "the vile crook"}`)}
		records <- record.Record{Value: []byte(`{"key": "b", "body": ""}`)}
	}()
	stopped := make(chan error)
	go func() { stopped <- p.Stream(context.Background(), records, results) }()

	for result := range results {
		fmt.Println(result.ID, result.Outcome, len(result.Messages))
	}
	if err := <-stopped; err != nil {
		log.Fatal(err)
	}
	// Output:
	// a scored 2
	// b skipped 0
}
