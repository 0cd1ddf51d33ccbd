package main

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

type curve struct {
	name   string
	points plotter.XYs
}

func plotLatency(path string, curves []curve) error {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "posts a second", "p99 latency (ms)"
	p.Legend.Top, p.Legend.Left = true, true
	p.Add(plotter.NewGrid())
	var lines []any
	for _, c := range curves {
		lines = append(lines, c.name, c.points)
	}
	if err := plotutil.AddLinePoints(p, lines...); err != nil {
		return err
	}
	p.X.Min, p.Y.Min = 0, 0
	return p.Save(16*vg.Centimeter, 9*vg.Centimeter, path)
}
