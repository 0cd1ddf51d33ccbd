package kafkatest

import (
	"context"
	"strings"
	"testing"
	"time"
)

// patience only turns a hang into a failure. No test should come near it.
const patience = 90 * time.Second

// Context ends with the test, or when a wait has clearly hung.
func Context(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// Receive waits for a value, or for the channel to close.
func Receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("gave up waiting for a %T", value)
	}
	return value
}

// Eventually waits for a state that nothing announces. A failure shows the last one seen.
func Eventually(t *testing.T, look func() (state any, reached bool)) {
	t.Helper()
	ticks, hung := time.Tick(10*time.Millisecond), time.After(patience)
	for {
		state, reached := look()
		if reached {
			return
		}
		select {
		case <-ticks:
		case <-hung:
			t.Fatalf("gave up waiting at %+v", state)
		}
	}
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError checks that err is one line that mentions every part.
func WantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want one that mentions %q", parts)
	}
	if strings.Contains(err.Error(), "\n") {
		t.Errorf("error %q takes several lines", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q does not mention %q", err, part)
		}
	}
}
