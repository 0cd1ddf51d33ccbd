package pipeline_test

import (
	"runtime"
	"testing"

	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// The toy model costs so little that these show the time around it.

var usualPosts = []string{
	"Thank you, friend",
	"Honestly, the council's 2024 plan is unworkable. They promised 300 homes, and we got a car park from that vile crook.",
	"@sam have you seen this? https://example.com/news/1 #VoteThemOut 👏",
	harmless + "\n\nIt isn’t open on Sundays (or bank holidays), so don’t make the trip for nothing...",
}

func openToy(b *testing.B) *pipeline.Pipeline {
	p, err := pipeline.Open(pipeline.Options{Models: []string{modeltest.Toy()}, Runtime: pipeline.Runtime{Library: modeltest.Runtime()}})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = p.Close() })
	b.ReportAllocs()
	b.ResetTimer()
	return p
}

// streamPosts sends b.N posts through Stream.
func streamPosts(b *testing.B, use func(record.Result) error) {
	var values [][]byte
	for _, text := range usualPosts {
		values = append(values, post(text))
	}
	p, records, results := openToy(b), make(chan record.Record), make(chan record.Result)
	go func() {
		defer close(records)
		for i := range b.N {
			records <- numbered(i, values[i%len(values)])
		}
	}()
	ended := make(chan error)
	go func() { ended <- p.Stream(b.Context(), records, results) }()
	for result := range results {
		if err := use(result); err != nil || result.Outcome != record.Scored {
			b.Error(err, result.Reason)
		}
	}
	if err := <-ended; err != nil {
		b.Fatal(err)
	}
}

func BenchmarkStream(b *testing.B) { streamPosts(b, func(record.Result) error { return nil }) }

func BenchmarkStreamCombined(b *testing.B) {
	streamPosts(b, func(result record.Result) error {
		_, err := pipeline.Combined(result)
		return err
	})
}

func BenchmarkScore(b *testing.B) {
	const callers = 64
	p := openToy(b)
	b.SetParallelism(max(1, callers/runtime.GOMAXPROCS(0)))
	b.RunParallel(func(pb *testing.PB) {
		for i := 0; pb.Next(); i++ {
			if _, err := p.Score(b.Context(), usualPosts[i%len(usualPosts)]); err != nil {
				b.Error(err)
			}
		}
	})
}
