package inference

import (
	"context"
	"runtime"
)

// thread is the operating system's thread that one worker makes all its runs on. CUDA and cuDNN keep
// their plans and handles by thread, and a goroutine would move between threads and meet cold ones.
// A nil thread, which is a CPU's, calls on the caller's.
type thread chan func()

// serve makes the calls, in the order in which they come, until ctx ends.
func (t thread) serve(ctx context.Context) {
	runtime.LockOSThread() // and never unlocked, so that the thread ends, and frees what the libraries kept on it
	for {
		select {
		case call := <-t:
			call()
		case <-ctx.Done():
			return
		}
	}
}

// do waits for the call. serve must not have ended.
func (t thread) do(call func()) {
	if t == nil {
		call()
		return
	}
	done := make(chan struct{})
	t <- func() {
		defer close(done)
		call()
	}
	<-done
}
