// Package rig runs the suasion program against Kafka from the outside, as an
// operator would. Everything listens on loopback, and records are written and
// read with franz-go, which shares no code with the service's client.
package rig

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

const (
	loopback = "127.0.0.1"
	// patience only turns a hang into a failure. It outlasts several of the
	// group's session timeouts in a row.
	patience     = 4 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Await returns once the condition holds. What is a noun phrase, for the failure.
func Await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	if !poll(condition) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// Retry calls attempt until it succeeds, for requests that a fault may hit.
func Retry(t *testing.T, action string, attempt func(context.Context) error) {
	t.Helper()
	var err error
	succeeded := poll(func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
		defer cancel()
		err = attempt(ctx)
		return err == nil
	})
	if !succeeded {
		t.Fatalf("%s: %v", action, err)
	}
}

// Context ends with the test, or when a wait has clearly hung.
func Context(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func poll(condition func() bool) bool {
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// InCheckout gives the absolute form of a path in the repository.
func InCheckout(path string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..", path)
}

// A broker's port must stay free while the broker is down, so it comes from
// below the range that the kernel hands to other sockets.
const firstPort, portCount = 12000, 20000

var (
	portShift  = rand.IntN(portCount)
	portsTried atomic.Int64
)

func freePort() int {
	for range portCount {
		port := firstPort + (portShift+int(portsTried.Add(1)))%portCount
		if listener, err := net.Listen("tcp", address(port)); err == nil {
			_ = listener.Close()
			return port
		}
	}
	panic(fmt.Sprintf("no port is free from %d to %d", firstPort, firstPort+portCount))
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
