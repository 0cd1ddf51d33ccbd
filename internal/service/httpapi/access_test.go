package httpapi_test

import (
	"net/http"
	"testing"

	"github.com/suasion/suasion/internal/service/httpapi"
	"github.com/suasion/suasion/pipeline"
)

func TestScoringNeedsTheTokenAndProbesDoNot(t *testing.T) {
	s := start(t, func(s *httpapi.Server, _ *pipeline.Options) { s.Token = "sesame" })
	for _, wrong := range []string{"", "Bearer", "Bearer sesam", "Bearer sesame2", "Bearer SESAME", "Basic sesame", "sesame"} {
		s.post(draft, "Authorization: "+wrong).want(http.StatusUnauthorized)
	}
	s.post(draft, "Authorization: Bearer sesame").want(http.StatusOK)
	// A proxy may pass on any name, since a rebound page has no token.
	s.post(draft, "Authorization: bearer  sesame", "Host: scores.example").want(http.StatusOK)
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		s.get(path).want(http.StatusOK)
	}
}

// All of these requests go to the test's own server. Only their headers name other hosts.
func TestWithNoTokenAWebPageGetsNoAnswer(t *testing.T) {
	s := start(t, func(s *httpapi.Server, _ *pipeline.Options) { s.Host = "workstation" })
	for _, host := range []string{"localhost", "LocalHost.:8080", "127.0.0.1:8080", "[::1]:8080", "workstation:8080"} {
		s.post(draft, "Host: "+host).want(http.StatusOK)
	}
	for _, host := range []string{"page.example:8080", "localhost.page.example", "127.0.0.1.page.example"} {
		s.post(draft, "Host: "+host, "Origin: http://"+host, "Sec-Fetch-Site: same-origin").want(http.StatusForbidden, "Host")
	}
	s.post(draft, "Origin: https://page.example").want(http.StatusForbidden)
	s.post(draft, "Sec-Fetch-Site: cross-site").want(http.StatusForbidden)
}
