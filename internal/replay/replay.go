// Package replay scores a fixed part of Kafka's history and then stops: a range
// of the input topics (Run), or the dead letters that have gathered (Redrive).
// Neither joins the live consumer group or moves its offsets.
//
// Neither leaves a superseded result as the last message for its id. guard.go leaves
// out the records that have a later version, by a ledger (ledger.go) of what the input
// and the output say about the ids at hand (window.go). settle.go checks again after
// each write, and repair.go writes the latest version where a race was lost.
package replay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
)

// maxSettingBytes keeps a job's settings within the 4 KB that Kafka stores beside an offset.
const maxSettingBytes = 256

const flagAbove, off = "flag-above", "off"

var jobName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,100}$`)

// Options are common to Run and Redrive.
type Options struct {
	// LiveGroup is never joined. It is the prefix of the replay and redrive groups.
	LiveGroup    string
	OutputPrefix string
	// Rate is the most records a second for this process. Zero is no limit.
	Rate         float64
	DrainTimeout time.Duration
	Display      *Display
	// Guard may be nil for a handler that publishes nothing.
	Guard *Guard
	// Status, Rack and MaxRecordBytes are as in consumer.Config.
	Status         *consumer.Status
	Rack           string
	MaxRecordBytes int
}

// Validate checks what can be checked without Kafka.
func (o Options) Validate() error {
	if o.Rate < 0 || math.IsNaN(o.Rate) || math.IsInf(o.Rate, 0) {
		return fmt.Errorf("--rate is %v: it must be a number of records a second, or 0 for no limit", o.Rate)
	}
	return nil
}

// Request says what to replay.
type Request struct {
	Topics []string
	// From is needed unless the job exists already. To is latest unless it is given.
	From, To Bound
	// Job, if set, keeps the range and the progress in Kafka under that name.
	Job string
	// Tasks and FlagAbove are the same for every process of a job.
	Tasks     []string
	FlagAbove *float64
}

// Validate checks what can be checked without Kafka.
func (r Request) Validate() error {
	switch {
	case r.Job != "" && !jobName.MatchString(r.Job):
		return fmt.Errorf("--job is %q: it must be up to 100 letters, digits, dots, hyphens and underscores", r.Job)
	case r.Job == "" && !r.From.isSet():
		return fmt.Errorf("--from is needed: %w", errNotABound)
	}
	return nil
}

// Run hands the records of a half-open range to handle. It returns when the range
// is finished or ctx is cancelled, and the summary says which.
func Run(ctx context.Context, c *cluster.Cluster, request Request, options Options, handle consumer.Handler) (Summary, error) {
	if err := errors.Join(request.Validate(), options.Validate()); err != nil {
		return Summary{}, err
	}
	request.Topics = slices.Compact(slices.Sorted(slices.Values(request.Topics)))
	var plan consumer.Plan
	var group string
	var err error
	if request.Job == "" {
		plan, err = request.plan(ctx, c, options)
	} else {
		group = options.LiveGroup + ".replay." + request.Job
		plan, err = request.jobPlan(ctx, c, group, options)
	}
	if err != nil {
		return Summary{}, err
	}
	return read(ctx, c, plan, group, "", options, handle)
}

// plan resolves the range as of now.
func (r Request) plan(ctx context.Context, c *cluster.Cluster, options Options) (consumer.Plan, error) {
	if !r.To.isSet() {
		r.To = Bound{text: latest}
	}
	ranges, err := resolve(ctx, c, r.Topics, r.From, r.To, options.Display.Log())
	return consumer.Plan{Ranges: ranges, Settings: r.settings(options)}, err
}

// jobPlan returns the job's saved plan, and saves one first if the job is new.
func (r Request) jobPlan(ctx context.Context, c *cluster.Cluster, group string, options Options) (consumer.Plan, error) {
	log := options.Display.Log()
	saved, err := consumer.LoadPlan(ctx, c, group, log)
	switch {
	case err != nil:
		return consumer.Plan{}, err
	case saved != nil:
		log.Info("the job exists, so its saved range applies", zap.String("job", r.Job))
	case !r.From.isSet():
		return consumer.Plan{}, fmt.Errorf("there is no job %q (group %q): give --from to start it", r.Job, group)
	default:
		proposal, err := r.plan(ctx, c, options)
		if err != nil {
			return consumer.Plan{}, err
		}
		if saved, err = consumer.SavePlan(ctx, c, group, proposal, log); err != nil {
			return consumer.Plan{}, err
		}
	}

	settings := r.settings(options)
	for _, flag := range slices.Sorted(maps.Keys(settings)) {
		was := saved.Settings[flag]
		if flag == flagAbove {
			was = cmp.Or(was, off) // a job from before there was flagging
		}
		if settings[flag] != "" && settings[flag] != was {
			return consumer.Plan{}, fmt.Errorf("job %q was started with --%s %s, not %s: give the same to go on with it, or name another job",
				r.Job, flag, was, settings[flag])
		}
	}
	return *saved, nil
}

// settings returns, by flag, what a job may not change halfway. Bounds are kept as
// typed, so the command that started a job with --from 48h also resumes it.
func (r Request) settings(options Options) map[string]string {
	settings := map[string]string{
		"from":          r.From.String(),
		"to":            r.To.String(),
		"topic":         strings.Join(r.Topics, ","),
		"tasks":         strings.Join(slices.Sorted(slices.Values(r.Tasks)), ","),
		"output-prefix": options.OutputPrefix,
	}
	settings[flagAbove] = off
	if r.FlagAbove != nil {
		settings[flagAbove] = fmt.Sprint(*r.FlagAbove)
	}
	for flag, value := range settings {
		if len(value) > maxSettingBytes {
			settings[flag] = fmt.Sprintf("%.64s...#%.8x", value, sha256.Sum256([]byte(value)))
		}
	}
	return settings
}

// read runs the consumer over a plan, and shows its progress meanwhile. letters names the plan's topic if it holds dead letters.
func read(ctx context.Context, c *cluster.Cluster, plan consumer.Plan, group, letters string, options Options, handle consumer.Handler) (Summary, error) {
	display, started := options.Display, time.Now()
	finished, total := plan.Offsets()
	fields := []zap.Field{zap.Int("partitions", len(plan.Ranges)), zap.Int64("offsets", total), zap.Int64("finished", finished)}
	if options.OutputPrefix != "" {
		fields = append(fields, zap.String("output_prefix", options.OutputPrefix))
	}
	display.Log().Info("the range is fixed", fields...)

	status := cmp.Or(options.Status, new(consumer.Status))
	g := new(guard)
	if options.Guard != nil {
		var err error
		if g, err = newGuard(c, status, options, letters); err != nil {
			return Summary{}, err
		}
		handle = g.around(ctx, handle)
	}
	stopDisplay := display.follow(status.Plan)
	cfg := consumer.Config{Plan: &plan, Group: group, Rate: options.Rate, DrainTimeout: options.DrainTimeout, Status: status}
	cfg.Rack, cfg.MaxRecordBytes = options.Rack, options.MaxRecordBytes
	err := consumer.Run(ctx, c, cfg, display.Log(), handle)
	stopDisplay()
	return Summary{
		Plan: plan, Group: group, OutputPrefix: options.OutputPrefix,
		LostOffsets: status.LostOffsets(), Superseded: g.superseded.Load(), Repaired: g.repaired.Load(), Elapsed: time.Since(started),
	}, err
}
