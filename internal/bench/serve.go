package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	callers = 64
	// shortPost has techniques, so that it takes the longest way through the models.
	shortPost = `{"text": "Only a traitor would listen to these corrupt clowns, who are destroying our country while honest people pay the price."}`
	// leastCalls makes a 99th percentile mean something, however short the window.
	warmUpCalls, leastCalls = 20, 100
)

// serve sets one caller's wait against the time in the models.
func (b *bench) serve(ctx context.Context) error {
	var last wait
	times, err := interleave(ctx, b.rounds,
		func(ctx context.Context) (_ float64, err error) {
			last, err = b.oneCallersWait(ctx)
			return last.p99, err
		},
		func(context.Context) (float64, error) { return last.median, nil },
		func(context.Context) (float64, error) { return last.model, nil })
	if err != nil {
		return err
	}
	table("Over HTTP, one caller with a short post", "time", "ms", "over the models'")
	row("in the models, mean", times[2].String(), "")
	row("a request, median", times[1].String(), ratio(times[1], times[2]))
	row("a request, p99", times[0].String(), ratio(times[0], times[2]))
	return nil
}

// server is a trial of serve, with a client that keeps a connection for each caller.
type server struct {
	*trial
	client *http.Client
}

func (b *bench) startServer(ctx context.Context) (server, error) {
	// Callers make their posts as they go, so there is no backlog to run out.
	t, err := b.start(ctx, b.suasion(b.today, "serve"), input{workload: b.everyday.workload, records: math.MaxInt32})
	if err != nil {
		return server{}, err
	}
	for launched := time.Now(); t.ctx.Err() == nil && time.Since(launched) < longestWait; time.Sleep(pollInterval) {
		if _, err = t.metrics(); err == nil {
			return server{t, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}, Timeout: longestWait}}, nil
		}
	}
	err = errors.Join(context.Cause(t.ctx), err)
	t.stop()
	return server{}, err
}

// call fails unless the post is scored, so that no refusal counts as speed.
func (s server) call(post []byte) error {
	response, err := s.client.Post("http://"+s.listen+"/v1/score", "application/json", bytes.NewReader(post))
	if err != nil {
		return errors.Join(context.Cause(s.ctx), err)
	}
	answer, err := io.ReadAll(response.Body)
	if err == nil && !bytes.Contains(answer, []byte(`"outcome":"scored"`)) {
		err = fmt.Errorf("serve answered %s: %s", response.Status, answer)
	}
	return errors.Join(err, response.Body.Close())
}

// servedRate has each caller send its next post as soon as the last is answered.
func (b *bench) servedRate(ctx context.Context) (float64, error) {
	s, err := b.startServer(ctx)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	calling, hangUp := context.WithCancel(s.ctx)
	group, calling := errgroup.WithContext(calling)
	var sent, answered atomic.Int64
	for range callers {
		group.Go(func() error {
			for calling.Err() == nil {
				if err := s.call(s.input.record(int(sent.Add(1)))); err != nil {
					return err
				}
				answered.Add(1)
			}
			return nil
		})
	}
	s.progress = func() ([]int, error) { return []int{int(answered.Load())}, context.Cause(calling) }
	rate, err := s.rate(b.window)
	hangUp()
	return rate, errors.Join(err, group.Wait())
}

// wait is in milliseconds.
type wait struct{ median, p99, model float64 }

// oneCallersWait takes the model's time from the server's metrics, for the very requests that it times. The cache is off.
func (b *bench) oneCallersWait(ctx context.Context) (wait, error) {
	const inModel = "suasion_stage_seconds/infer"
	s, err := b.startServer(ctx)
	if err != nil {
		return wait{}, err
	}
	defer s.stop()
	for range warmUpCalls {
		if err := s.call([]byte(shortPost)); err != nil {
			return wait{}, err
		}
	}
	before, err := s.metrics()
	var times samples
	for started := time.Now(); err == nil && (len(times) < leastCalls || time.Since(started) < b.window/2); {
		sent := time.Now()
		err = s.call([]byte(shortPost))
		times = append(times, time.Since(sent).Seconds()*1000)
	}
	if err != nil {
		return wait{}, err
	}
	after, err := s.metrics()
	slices.Sort(times)
	return wait{times.median(), times[len(times)*99/100], (after[inModel] - before[inModel]) * 1000 / float64(len(times))}, err
}
