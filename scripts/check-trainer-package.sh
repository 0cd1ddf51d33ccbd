#!/bin/sh
# Installs the trainer from a wheel and from a git URL, and has each copy export a bundle.
# Its dependencies are the checkout's, which spares a second download of PyTorch.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checkout=$PWD
cd "$scratch"
for source in "$checkout/$1" "git+file://$checkout#subdirectory=trainer"; do
	rm -rf site
	"$checkout/.venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --target site "$source"
	PYTHONPATH=site "$checkout/.venv/bin/python" -c 'import suasion_trainer as t, os; assert t.__file__.startswith(os.getcwd())'
	PYTHONPATH=site PATH="$checkout/bin:$PATH" site/bin/suasion-train "$checkout/internal/testdata/toy" --precision float16 --out half
	echo "the vile crook" | "$checkout/bin/suasion" score --models half --format lines | grep -q Insult
done
