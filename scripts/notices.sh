#!/bin/sh
# Prints the licences of all that is in the program or ships with it.
set -eu
heading() { printf '\n==== %s ====\n\n' "$1"; }
licences_in() {
	find "$1" -maxdepth 2 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' |
		sort | while read -r file; do cat "$file"; done
}

echo "Third-party notices for Suasion. Each model's terms and credits are in the README.md of its folder."
heading "ONNX Runtime"
cat .native/lib/onnxruntime.notices
heading "SCOWL, the source of the English word list"
cat scripts/third_party/scowl/COPYRIGHT
heading "all-MiniLM-L6-v2 and all-MiniLM-L12-v2, which the starter models are tuned from"
echo "By the Sentence Transformers project, under the Apache License 2.0, whose text is among the notices below."
heading "Go"
licences_in "$(go env GOROOT)"

modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/suasion)
echo "$modules" | sort -u | while read -r module folder; do
	heading "$module"
	licences_in "$folder"
done

crates=$(cargo tree --locked --manifest-path .native/tokenizers/Cargo.toml --edges normal --prefix depth --format ' {p} {l}')
echo "$crates" | sed '/^0 /d; s/^[0-9]* //; s/ (\*)$//; s/ (proc-macro)//' | sort -u | while read -r crate version licence; do
	heading "$crate $version ($licence)"
	for folder in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}"; do
		licences_in "$folder"
	done
done
