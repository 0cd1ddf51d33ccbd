package kafkatest

import (
	"crypto/rand"
	"encoding/base64"
)

// Noise gives that many characters, which no codec shrinks by more than a quarter.
func Noise(size int) string {
	random := make([]byte, size)
	_, _ = rand.Read(random)
	return base64.RawURLEncoding.EncodeToString(random)[:size]
}
