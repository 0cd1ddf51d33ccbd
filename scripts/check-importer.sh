#!/bin/sh
# Builds the program in docs/go.md in a module of its own, and runs it.
# Vendoring leaves the checkout's native libraries behind, as a download would.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checkout=$PWD
cd "$scratch"
sed -n '/^```go$/,/^```$/{/^```/!p;}' "$checkout/docs/go.md" >main.go
cp "$checkout/go.mod" "$checkout/go.sum" .
module=$(go list -m)
go mod edit -module example.com/importer -require "$module@v0.0.0" -replace "$module=$checkout"
go mod vendor
CGO_LDFLAGS="-L$checkout/.native/lib" go build -trimpath -o importer .
answer=$(PATH="$checkout/bin:$PATH" ./importer)
echo "$answer"
echo "$answer" | grep -qE '^[01]\.[0-9]+ .+: .'
