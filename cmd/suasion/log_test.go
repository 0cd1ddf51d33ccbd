package main

import (
	"strings"
	"testing"

	"go.uber.org/zap"
)

func TestNoErrorIsThinnedFromTheLog(t *testing.T) {
	var out strings.Builder
	log := newLogger(&out, zap.InfoLevel)
	for range 100 {
		log.Error("lost")
		log.Debug("hidden")
	}
	if got := out.String(); strings.Count(got, "lost") != 100 || strings.Contains(got, "hidden") {
		t.Errorf("got %s", got)
	}
}
