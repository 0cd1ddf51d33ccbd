package bundle

import (
	"bytes"
	"strings"
	"text/template"
)

const cardName = "README.md"

var cardTemplate = template.Must(template.New(cardName).Funcs(template.FuncMap{"join": strings.Join}).Parse(
	`# {{.Name}}: {{join .TaskNames ", "}}

A Suasion model bundle for English text. This card is generated from manifest.json, which also
holds the labels, the thresholds and the recipe.
{{- if or .Tasks.techniques .Tasks.spans}} A persuasion technique is not a policy violation.{{end}}
{{- if .Tasks.plausibility}} Plausibility is not truth.{{end}}
{{with .TermsOfUse}}
{{.}}
{{end}}
## Members

| encoder | weight | precision | window (tokens) |
|---|---|---|---|
{{range .Members}}| {{.Encoder}}{{if .Tier}}, the screen of tier {{.Tier}}{{if not .Cut}}, which has no cut and does not run{{end}}{{end}} | {{.Weight}} | {{.Precision}} | {{.Window}} |
{{end}}
{{- if .Screens}}
A screen settles plainly harmless texts before the ensemble runs.
{{- with .ScreenRecall}} The cuts are fitted to pass on {{.}} of the texts that the ensemble flags.{{end}}
{{end}}
{{- with and .Quality .Quality.Metrics .Quality}}
## Quality

Measured through the serving code on the {{.Count}} examples of {{.Examples}}. Each half was scored
with the calibration and thresholds fitted on the other; the bundle's own were then fitted on both.

| task | metric | value |
|---|---|---|
{{range $task, $metrics := .Metrics}}{{range $name, $value := $metrics}}| {{$task}} | {{$name}} | {{printf "%.3f" $value}} |
{{end}}{{end}}{{end}}
{{- with .Credits}}
## Credits

{{range .}}- {{.}}
{{end}}{{end}}`))

func (b *Bundle) card() ([]byte, error) {
	var card bytes.Buffer
	err := cardTemplate.Execute(&card, &b.Manifest)
	return card.Bytes(), err
}
