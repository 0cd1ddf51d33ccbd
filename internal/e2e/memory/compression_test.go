//go:build kafka && linux

package memory_test

import (
	"flag"
	"slices"
	"testing"

	"github.com/suasion/suasion/internal/e2e/rig"
)

var usualBatch = flag.Int("batch", 400, "records of 900 KB in the usual batch")

func TestPeakMemoryDoesNotFollowTheCompressionRatio(t *testing.T) {
	program, err := rig.Build(t.TempDir())
	rig.Must(t, err)
	program = program.Limited(t, "-d 1048576")    // as prlimit --data of 1 GiB
	cluster, err := rig.NewEmbedded(rig.InMemory) // Apache Kafka would decompress every batch as it is written
	rig.Must(t, err)
	t.Cleanup(cluster.Close)
	rig.Must(t, cluster.Start())

	// Each partition holds one zstd batch.
	peakWith := func(partitions, records int) float64 {
		site := rig.NewSite(t, program, cluster.Endpoint(rig.Plaintext))
		site.Create(partitions, nil, site.Input)
		site.CreateAll(1)
		batch := rig.PaddedBatch(t, slices.Repeat([]int{900_000}, records)...)
		for partition := range partitions {
			site.ProduceBatch(site.Input, partition, batch)
		}
		peak := peakOnceCaughtUp(t, site, site.Run())
		t.Logf("%d partitions of %d records, %d KB on disk: %.1f MiB", partitions, records, partitions*len(batch)/1000, peak)
		if scored := site.Ends(site.Output("techniques")).Sum(); scored != int64(partitions*records) || peak*(1<<20) > 500e6 {
			t.Errorf("%d records were scored, and the peak may be 500 MB", scored)
		}
		return peak
	}

	usual := peakWith(partitions, *usualBatch)
	peakWith(64*partitions, max(1, *usualBatch/64))
	// The collector's timing moves this peak more than that of small records.
	if peakWith(partitions, 10**usualBatch) > 1.25*usual {
		t.Error("ten times the batch took a quarter more memory")
	}
}
