#!/usr/bin/env bash
# Writes the word lists from SCOWL, as Debian's wamerican-large and scowl 2020.12.07 have it.
set -euo pipefail
cd "$(dirname "$0")/../internal/text/lexicon"
export LC_ALL=C
scowl=/usr/share/dict/scowl

# Plain inflections are left out, since the lexicon works them out.
stems() {
	sort -u | awk '
		function inflects(ending, stem) { stem = $0; return sub(ending "$", "", stem) && stem in seen }
		{ seen[$0] }
		!(inflects("e?s") || inflects("ed") || inflects("ing") || inflects("ly") || inflects("ers?"))
	' | fmt -w 120
}

grep -xE '[a-z]{4,}' /usr/share/dict/american-english-large | stems >dictionary.txt
grep -hxE '[a-z]{3,}' "$scowl"/{english,american}-words.{10,20,35} | stems >frequent.txt
grep -hxE '[A-Z][a-z]{3,}' "$scowl"/english-upper.{10,35,40,50} "$scowl"/english-proper-names.{35,40,50} |
	tr '[:upper:]' '[:lower:]' | sort -u | fmt -w 120 >names.txt
