package extract_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/suasion/suasion/pipeline/internal/extract"
)

func BenchmarkPresets(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		b.Run(name, func(b *testing.B) {
			extractor, err := extract.NewExtractor(roomy(extract.Presets[name]))
			if err != nil {
				b.Fatal(err)
			}
			values := slices.Sorted(maps.Keys(samples[name]))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				_, _ = extractor.Extract(b.Context(), fromKafka(values[i%len(values)])) // some are faulty on purpose
			}
		})
	}
}
