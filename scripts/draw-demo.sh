#!/bin/sh
# Draws part of what the demo prints on a terminal, for the README: scripts/draw-demo.sh >docs/demo.svg
set -eu
script -qec "bin/suasion demo" /dev/null | tr -d '\r' | awk -v RS= -v ORS='\n\n' '/^posts [0235]:/' |
	sed 's/&/\&amp;/g; s/</\&lt;/g; s/\x1b\[7m/<tspan fill="#ffd866" text-decoration="underline">/g; s/\x1b\[0m/<\/tspan>/g' |
	awk '{ lines = lines sprintf("<text x=\"16\" y=\"%d\" xml:space=\"preserve\">%s</text>\n", 10 + 18 * NR, $0) }
	END {
		printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 1000 %d\" font-family=\"monospace\" font-size=\"13\"", 10 + 18 * NR
		printf " fill=\"#e6e6e6\">\n<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#1e2127\"/>\n%s</svg>\n", lines
	}'
