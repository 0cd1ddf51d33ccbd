// Package report renders an evaluation or a comparison as one page that needs no network and runs no script.
package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"strings"

	"github.com/suasion/suasion/internal/eval"
)

//go:embed *.html
var sources embed.FS

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"charts": charts, "compare": compare, "sides": sides, "x": x, "y": y,
	"ticks": func() []float64 { return []float64{0, 0.25, 0.5, 0.75, 1} },
}).ParseFS(sources, "*.html"))

// Render gives the page for the examples of that name.
func Render(name string, analyses []eval.Analysis) ([]byte, error) {
	var content bytes.Buffer
	err := pages.ExecuteTemplate(&content, "page.html", map[string]any{"Name": name, "Tasks": analyses})
	return content.Bytes(), err
}

// chart has both axes from 0 to 1.
type chart struct {
	Title, X, Y string
	Lines       []line
	// Guide is a dashed line: the bundle's threshold, or perfect calibration.
	Guide line
}

type line struct {
	Name   string
	Points []point
}

type point struct {
	X, Y float64
	Note string
}

// x and y place a value in the template's view box.
func x(value float64) string { return fmt.Sprintf("%.1f", 44+260*value) }
func y(value float64) string { return fmt.Sprintf("%.1f", 210-200*value) }

// Path gives the points as SVG writes them.
func (l line) Path() string {
	var path strings.Builder
	for _, p := range l.Points {
		fmt.Fprintf(&path, "%s,%s ", x(p.X), y(p.Y))
	}
	return path.String()
}

func charts(a eval.Analysis) (all []chart) {
	along := func(name string, place func(eval.CurvePoint) (x, y float64)) line {
		l := line{Name: name}
		for _, p := range a.Curve {
			x, y := place(p)
			l.Points = append(l.Points, point{x, y, fmt.Sprintf("threshold %.2f: precision %.2f, recall %.2f", p.Threshold, p.Precision, p.Recall)})
		}
		return l
	}
	if len(a.Curve) > 0 {
		all = append(all, chart{
			Title: "By threshold", X: "threshold", Guide: line{"the bundle's", []point{{X: a.Threshold}, {X: a.Threshold, Y: 1}}},
			Lines: []line{
				along("precision", func(p eval.CurvePoint) (x, y float64) { return p.Threshold, p.Precision }),
				along("recall", func(p eval.CurvePoint) (x, y float64) { return p.Threshold, p.Recall }),
				along("F1", func(p eval.CurvePoint) (x, y float64) { return p.Threshold, p.F1() }),
			},
		}, chart{
			Title: "Precision and recall", X: "recall", Y: "precision",
			Lines: []line{along("", func(p eval.CurvePoint) (x, y float64) { return p.Recall, p.Precision })},
		})
	}
	var bins line
	for _, b := range a.Calibration {
		bins.Points = append(bins.Points, point{b.Score, b.Right, fmt.Sprintf("%d scores of about %.2f: %.2f right", b.Count, b.Score, b.Right)})
	}
	return append(all, chart{Title: "Calibration", X: "score", Y: "fraction right", Lines: []line{bins}, Guide: line{"ideal", []point{{}, {X: 1, Y: 1}}}})
}
