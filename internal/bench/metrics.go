package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// metrics holds Suasion's counters and gauges, and the sums of its histograms. A key
// is the name and then the labels' values, as in suasion_settled_total/techniques/1.
type metrics map[string]float64

func (t *trial) metrics() (_ metrics, err error) {
	response, err := http.Get("http://" + t.listen + "/metrics")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	values := metrics{}
	for name, family := range families {
		for _, series := range family.Metric {
			key := name
			for _, label := range series.Label {
				key += "/" + label.GetValue()
			}
			values[key] = series.GetCounter().GetValue() + series.GetGauge().GetValue() + series.GetHistogram().GetSampleSum()
		}
	}
	return values, err
}

func keepMetrics(into *metrics) inspector {
	return func(t *trial) (err error) {
		*into, err = t.metrics()
		return err
	}
}

// settled lists the share of posts that ended at each tier, from the first. It suits only a
// trial that has finished: the posts in flight are mostly those that a screen has passed on.
func (m metrics) settled() string {
	const prefix = "suasion_settled_total/techniques/"
	var total float64
	for key, posts := range m {
		if strings.HasPrefix(key, prefix) {
			total += posts
		}
	}
	var shares []string
	for tier, left := 1, total; left > 0; tier++ {
		posts := m[fmt.Sprint(prefix, tier)]
		shares, left = append(shares, percent(posts/total)), left-posts
	}
	return strings.Join(shares, ", ")
}

func (m metrics) padding() string {
	return percent(m["suasion_padding_tokens_total"] / m["suasion_computed_tokens_total"])
}
