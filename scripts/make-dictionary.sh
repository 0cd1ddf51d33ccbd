#!/usr/bin/env bash
# Writes the language gate's dictionary from SCOWL, as Debian's wamerican-large 2020.12.07 has it.
# Names and short words are left out, and so are plain inflections, which the gate works out.
set -euo pipefail
cd "$(dirname "$0")/.."

LC_ALL=C grep -xE '[a-z]{4,}' /usr/share/dict/american-english-large | LC_ALL=C sort | awk '
	function inflects(ending, stem) { stem = $0; return sub(ending "$", "", stem) && stem in seen }
	{ seen[$0] }
	!(inflects("e?s") || inflects("ed") || inflects("ing") || inflects("ly") || inflects("ers?"))
' | fmt -w 120 >pipeline/language/dictionary.txt
