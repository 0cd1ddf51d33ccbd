package httpapi

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

type handler struct {
	*Server
	access access
	room   *room
	// fail stops the server.
	fail func(error)
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	started, claim := time.Now(), h.room.newClaim()
	defer claim.release()
	answer, refused := h.answer(r, claim)
	// The server's own deadline has been running since the headers came.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(h.TransferTimeout))
	if refused != nil {
		claim.release()
		h.Requests.Ended(refused.status, started)
		refused.send(w, r)
		return
	}
	send(w, http.StatusOK, answer)
	h.Requests.Ended(http.StatusOK, started)
}

// answer has the steps of a request, in order.
func (h *handler) answer(r *http.Request, claim *claim) ([]byte, *refusal) {
	if refused := h.access.check(r); refused != nil {
		return nil, refused
	}
	if r.Method != http.MethodPost {
		return nil, errMethod
	}
	body, refused := h.readBody(r, claim)
	if refused != nil {
		return nil, refused
	}
	records, isArray, refused := h.recordsIn(body, r.Header.Get("Content-Type"))
	if refused != nil {
		return nil, refused
	}
	// Only now, so that a slow sender takes no other's place.
	if !claim.enter(len(records)) {
		return nil, errFull
	}
	answer, err := h.score(r.Context(), records, isArray)
	switch {
	case err == nil:
		return answer, nil
	case errors.Is(context.Cause(r.Context()), errStopping):
		return nil, errStopping
	case r.Context().Err() != nil:
		return nil, errGone
	}
	h.fail(err)
	return nil, errBroken
}

// score holds the whole answer back, so that a failure can still change the status.
func (h *handler) score(ctx context.Context, records []record.Record, isArray bool) ([]byte, error) {
	in, results := make(chan record.Record, len(records)), make(chan record.Result)
	for _, r := range records {
		in <- r
	}
	close(in)

	var answer bytes.Buffer
	if isArray {
		answer.WriteByte('[')
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return h.Stream(ctx, in, results) })
	group.Go(func() error {
		separator := ""
		for result := range results {
			object, err := pipeline.Combined(result)
			if err != nil {
				return err
			}
			answer.WriteString(separator)
			answer.Write(object)
			separator = ","
		}
		return nil
	})
	err := group.Wait()
	if isArray {
		answer.WriteByte(']')
	}
	return answer.Bytes(), err
}
