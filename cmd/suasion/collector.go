package main

import "os"

// ballastBytes is how much more garbage may gather between two collections. The models are
// outside Go's heap, which is so small that it would be collected every few hundred posts.
// A higher GOGC would also multiply a large heap, and a memory limit would make one thrash.
const ballastBytes = 64 << 20

// ballast is never touched, so it takes no memory itself.
var ballast []byte

// paceCollector leaves the pace to a user who has set it.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastBytes)
	}
}
