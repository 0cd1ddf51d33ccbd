package httpapi_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/service/httpapi"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func paddedDraft(size int) string { return draft + strings.Repeat(" ", size-len(draft)) }

func TestTheLimitsOnOneRequestAreExact(t *testing.T) {
	s := start(t, func(s *httpapi.Server, _ *pipeline.Options) { s.MaxBodyBytes, s.MaxArrayLength = 1000, 3 })
	for size, status := range map[int]int{1000: http.StatusOK, 1001: http.StatusRequestEntityTooLarge} {
		s.post(paddedDraft(size)).want(status)
		chunked := s.request(t.Context(), http.MethodPost, "/v1/score", paddedDraft(size))
		chunked.ContentLength = -1
		s.send(chunked)().want(status)
	}
	s.post(arrayOf(3, draft)).want(http.StatusOK)
	s.post(arrayOf(4, draft)).want(http.StatusRequestEntityTooLarge, "max_array_length")

	// A client that waits hears at once, and one that first sends everything hears too.
	const size = 32 << 20
	for _, sent := range []string{"", paddedDraft(size)} {
		conn := s.dial(size, sent)
		s.replyOn(conn).want(http.StatusRequestEntityTooLarge, "max_body_bytes")
	}
}

func TestAFullServerRefusesAtOnceAndRecovers(t *testing.T) {
	g := newGate()
	s := start(t, g.install, func(s *httpapi.Server, _ *pipeline.Options) { s.MaxRequests = 2 })
	s.dial(100, "{") // a slow sender takes no place
	first, second := s.begin(draft), s.begin(draft)
	s.awaitMetric("suasion_requests_in_progress 2")

	s.post(draft).want(http.StatusTooManyRequests)
	s.get("/readyz").want(http.StatusOK)

	close(g.opened)
	first().want(http.StatusOK)
	second().want(http.StatusOK)
	s.awaitMetric("suasion_requests_in_progress 0")
	s.post(draft).want(http.StatusOK)
	s.awaitMetric(`suasion_requests_total{code="429"} 1`)
}

func TestLargeRequestsShareABoundThatShutsOutNoShortPost(t *testing.T) {
	for name, test := range map[string]struct {
		body string
		fit  int // in 32 MiB
	}{
		"bodies":  {paddedDraft(4 << 20), 8},
		"answers": {arrayOf(1000, "1"), 16},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate()
			s := start(t, g.install)
			var replies []func() reply
			for range test.fit {
				replies = append(replies, s.begin(test.body))
				kafkatest.Receive(t, g.arrived)
			}
			s.post(test.body).want(http.StatusTooManyRequests)
			replies = append(replies, s.begin(draft))
			kafkatest.Receive(t, g.arrived)

			close(g.opened)
			for _, await := range replies {
				await().want(http.StatusOK)
			}
			s.awaitMetric("suasion_requests_in_progress 0")
			s.post(test.body).want(http.StatusOK)
		})
	}
}

func TestASlowSenderTimesOutButSlowScoringDoesNot(t *testing.T) {
	g := newGate()
	s := start(t, g.install, func(s *httpapi.Server, _ *pipeline.Options) { s.TransferTimeout = time.Second })
	waiting := s.begin(draft)
	kafkatest.Receive(t, g.arrived)

	silent, err := net.Dial("tcp", s.address)
	kafkatest.Must(t, err)
	s.replyOn(s.dial(100, "{")).want(http.StatusRequestTimeout)
	_, err = io.ReadAll(silent)
	kafkatest.Must(t, errors.Join(err, silent.Close()))

	close(g.opened)
	waiting().want(http.StatusOK)
}

func TestACallerThatTakesNoAnswerLosesItsPlace(t *testing.T) {
	s := start(t, func(s *httpapi.Server, o *pipeline.Options) {
		s.TransferTimeout, o.Input.CopyFields = 3*time.Second, []string{"note"}
	})
	// Each < takes six bytes in the answer, which is then more than the sockets hold.
	body := arrayOf(2, `{"text": "Hello.", "note": "`+strings.Repeat("<", 1<<20)+`"}`)
	s.dial(len(body), body)
	s.awaitMetric(`suasion_requests_total{code="200"} 1`)
	s.awaitMetric("suasion_requests_in_progress 0")
}

// stall holds the only worker after each batch, until it is opened.
type stall struct {
	pipeline.Observer
	*gate
}

func (s stall) Batch(sequences, tokens, computed int) {
	s.Observer.Batch(sequences, tokens, computed)
	s.arrived <- struct{}{}
	<-s.opened
}

func TestTheWorkOfACallerThatHasGoneIsDropped(t *testing.T) {
	g := newGate()
	s := start(t, func(_ *httpapi.Server, o *pipeline.Options) {
		o.Observer, o.Runtime.BatchTokens = stall{o.Observer, g}, 1
	})
	body := arrayOf(500, draft)
	conn := s.dial(len(body), body)
	kafkatest.Receive(t, g.arrived)

	kafkatest.Must(t, conn.Close())
	s.awaitMetric(`suasion_requests_total{code="499"} 1`)
	close(g.opened)

	s.post(draft).want(http.StatusOK)
	s.stop()
	kafkatest.Must(t, s.ended())
	if batches := len(g.arrived); batches != 1 {
		t.Errorf("%d batches ran after the caller left, want only the next caller's", batches)
	}
}

func TestAStopFinishesRequestsAndTakesNoMore(t *testing.T) {
	g := newGate()
	s := start(t, g.install)
	waiting := s.begin(draft)
	kafkatest.Receive(t, g.arrived)

	s.stop()
	kafkatest.Eventually(t, func() (any, bool) {
		conn, err := net.Dial("tcp", s.address)
		if err == nil {
			_ = conn.Close()
		}
		return "it still listens", err != nil
	})
	close(g.opened)

	wantInsult(t, decoded[result](waiting()), "1")
	kafkatest.Must(t, s.ended())
}

func TestARequestThatOutlastsTheDrainIsToldSo(t *testing.T) {
	g := newGate()
	s := start(t, g.install, func(s *httpapi.Server, _ *pipeline.Options) { s.DrainTimeout = time.Millisecond })
	waiting := s.begin(draft)
	kafkatest.Receive(t, g.arrived)

	s.stop()

	waiting().want(http.StatusServiceUnavailable)
	kafkatest.Must(t, s.ended())
}

func TestAFailedPipelineStopsTheServer(t *testing.T) {
	s := start(t, func(s *httpapi.Server, _ *pipeline.Options) {
		s.Stream = func(_ context.Context, _ <-chan record.Record, results chan<- record.Result) error {
			close(results)
			return errors.New("the device is lost")
		}
	})
	s.post(draft).want(http.StatusInternalServerError)
	kafkatest.WantError(t, s.ended(), "the device is lost")
}
