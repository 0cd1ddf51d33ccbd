package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/segmentio/kafka-go"
	"go.uber.org/zap"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 5 * time.Second
	// reminderInterval keeps a long outage in the log without flooding it.
	reminderInterval = 10 * time.Second
)

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Permanent marks an error that Retry should return at once.
func Permanent(err error) error { return permanentError{err} }

// IsPermanent reports whether err needs a person to fix it. An unfamiliar
// error counts as transient, because retrying in view of the log loses nothing.
func IsPermanent(err error) bool {
	if _, ok := errors.AsType[*MissingTopicsError](err); ok {
		return true
	}
	if _, ok := errors.AsType[permanentError](err); ok {
		return true
	}
	code, _ := errors.AsType[kafka.Error](err)
	switch code {
	case kafka.TopicAuthorizationFailed, kafka.GroupAuthorizationFailed, kafka.ClusterAuthorizationFailed,
		kafka.SASLAuthenticationFailed, kafka.UnsupportedSASLMechanism, kafka.IllegalSASLState,
		kafka.InvalidTopic, kafka.InvalidGroupId, kafka.InvalidSessionTimeout, kafka.InconsistentGroupProtocol,
		kafka.UnsupportedVersion, kafka.UnsupportedForMessageFormat, kafka.UnsupportedCompressionType,
		kafka.InvalidPartitionNumber, kafka.InvalidReplicationFactor, kafka.InvalidRequiredAcks, kafka.InvalidTimestamp, kafka.PolicyViolation,
		kafka.MessageSizeTooLarge, kafka.RecordListTooLarge, kafka.InvalidRecord, kafka.OffsetMetadataTooLarge:
		return true
	}
	return false
}

// Retry calls attempt until it succeeds, fails permanently or ctx ends, with
// exponential backoff. It logs the first failure, reminders, and the recovery.
// The action, such as "fetching posts/3", names the work in logs and errors.
func Retry(ctx context.Context, log *zap.Logger, action string, attempt func() error) error {
	backoff := firstBackoff
	var loggedAt time.Time
	for attempts := 1; ctx.Err() == nil; attempts++ {
		err := attempt()
		switch {
		case err == nil:
			if attempts > 1 {
				log.Info("a request succeeded after retries", zap.String("action", action), zap.Int("attempts", attempts))
			}
			return nil
		case IsPermanent(err):
			return fmt.Errorf("%s: %w", action, err)
		case ctx.Err() != nil:
			return ctx.Err()
		case time.Since(loggedAt) >= reminderInterval:
			log.Warn("a request failed; retrying", zap.String("action", action), zap.Int("attempts", attempts), zap.Error(err))
			loggedAt = time.Now()
		}

		// Jitter keeps all partitions from returning to a broker at once.
		select {
		case <-time.After(backoff - rand.N(backoff/4)):
		case <-ctx.Done():
		}
		backoff = min(2*backoff, maxBackoff)
	}
	return ctx.Err()
}

// RetryFor is Retry for work that somebody is waiting on: it logs nothing, and
// past the limit it gives up with the last failure.
func RetryFor(ctx context.Context, limit time.Duration, action string, attempt func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var last error
	err := Retry(limited, zap.NewNop(), action, func() error {
		err := attempt(limited)
		if limited.Err() == nil {
			last = err
		}
		return err
	})
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s: gave up after %s: %w", action, limit, cmp.Or(last, err))
	}
	return err
}
