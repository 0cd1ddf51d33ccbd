package monitor_test

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/service/monitor"
)

// get starts a server in that state, and asks it for one page.
func get(t *testing.T, metrics *monitor.Metrics, state monitor.State, path string) (status int, body string) {
	t.Helper()
	server, err := monitor.Listen("127.0.0.1:0", metrics, func() monitor.State { return state })
	kafkatest.Must(t, err)
	defer server.Close()
	response, err := http.Get("http://" + server.Addr + path)
	kafkatest.Must(t, err)
	page, err := io.ReadAll(response.Body)
	kafkatest.Must(t, err)
	kafkatest.Must(t, response.Body.Close())
	return response.StatusCode, string(page)
}

// samples holds a scrape's values by series, as in name{label="value"}.
type samples map[string]float64

func scrape(t *testing.T, metrics *monitor.Metrics, state monitor.State) samples {
	t.Helper()
	status, page := get(t, metrics, state, "/metrics")
	if status != http.StatusOK {
		t.Fatalf("the scrape gave %d: %s", status, page)
	}
	all := samples{}
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "suasion_") {
			space := strings.LastIndex(line, " ")
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			kafkatest.Must(t, err)
			all[line[:space]] = value
		}
	}
	return all
}

func (s samples) want(t *testing.T, want samples) {
	t.Helper()
	for series, value := range want {
		s.wantBetween(t, series, value, value)
	}
}

func (s samples) wantBetween(t *testing.T, series string, low, high float64) {
	t.Helper()
	if got, ok := s[series]; !ok {
		t.Errorf("%s is missing", series)
	} else if got < low || got > high {
		t.Errorf("%s is %v, want %v to %v", series, got, low, high)
	}
}
