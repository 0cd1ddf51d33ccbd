package replay

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/suasion/suasion/pipeline/record"
)

func TestALedgerKeepsLittleForEachIDAndNothingForOthers(t *testing.T) {
	const ids, mostBytesEach = DefaultWindow / 8, 180
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before, l := heap(), newLedger()
	for i := range 4 * ids {
		k := keyOf(strconv.Itoa(i))
		if i < ids {
			l.track(k)
		}
		l.noteRecord(k, versionOf(record.Source{Topic: "posts", Offset: int64(i)}), false)
	}
	each := (heap() - before) / int64(l.size())
	t.Logf("%d bytes for each id", each)
	if l.size() != ids || each > mostBytesEach {
		t.Errorf("%d ids take %d bytes each", l.size(), each)
	}
}
