package kafkatest

import (
	"testing"

	"go.uber.org/goleak"
)

// Main runs a package's tests, and fails if they leave a goroutine. The fake broker's own are
// excused, since it can deadlock on its control lock when it closes while requests are stalled.
func Main(m *testing.M) {
	const fake = "github.com/twmb/franz-go/pkg/kfake.(*Cluster)."
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction(fake+"run"), goleak.IgnoreAnyFunction(fake+"runControl.func1"))
}
