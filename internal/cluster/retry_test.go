package cluster_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
)

func TestALongOutageIsNeitherSilentNorAHotLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // on a simulated clock
		log := kafkatest.NewLog(t)
		start, attempts := time.Now(), 0

		kafkatest.Must(t, cluster.Retry(t.Context(), log.Logger, "fetching", func() error {
			if attempts++; time.Since(start) < 10*time.Minute {
				return io.ErrUnexpectedEOF
			}
			return nil
		}))

		if attempts < 120 || attempts > 170 {
			t.Errorf("%d attempts in ten minutes, want one every four or five seconds", attempts)
		}
		if warnings := strings.Count(log.Text(), "retrying"); warnings < 40 || warnings > 61 {
			t.Errorf("%d warnings in ten minutes, want one every ten to fifteen seconds", warnings)
		}
		if !strings.Contains(log.Text(), "succeeded") {
			t.Error("the recovery was not logged")
		}
	})
}

func TestAPermanentFailureIsReturnedWithItsCause(t *testing.T) {
	err := cluster.Retry(t.Context(), zap.NewNop(), "fetching posts/0", func() error { return kafka.TopicAuthorizationFailed })

	kafkatest.WantError(t, err, "fetching posts/0")
	if !errors.Is(err, kafka.TopicAuthorizationFailed) {
		t.Errorf("got %v", err)
	}
}

func TestRetryingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())

	err := cluster.Retry(ctx, zap.NewNop(), "fetching", func() error {
		cancel()
		return kafka.LeaderNotAvailable
	})

	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
