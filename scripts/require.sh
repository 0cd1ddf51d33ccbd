#!/bin/sh
# Names every missing prerequisite at once, before a long build can fail halfway.
set -u
status=0
need() {
	advice=$1
	shift
	"$@" >/dev/null 2>&1 && return
	echo "missing prerequisite: $advice" >&2
	status=1
}
need "Go (https://go.dev/dl/)" go version
need "a C compiler (Debian: apt install build-essential)" ${CC:-cc} --version
need "a C++ compiler, for its runtime library (Debian: apt install build-essential)" ${CXX:-c++} --version
need "cargo (https://rustup.rs)" cargo --version
need "Python 3.11 or newer with venv (Debian: apt install python3 python3-venv)" \
	"${PYTHON:-python3}" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))'
exit $status
