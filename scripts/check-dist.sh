#!/bin/sh
# Runs an archive of "make dist" as a user would: elsewhere, with no environment variables, and not as root.
set -eu
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
tar -xzf "$1" -C "$scratch"
checkout=$PWD
cd /
as_user() {
	if [ "$(id -u)" = 0 ]; then
		setpriv --reuid=65534 --regid=65534 --clear-groups env -i "$@"
	else
		env -i "$@"
	fi
}

version=$(as_user "$scratch"/*/bin/suasion version)
echo "$version"
# The runtime and four tasks.
[ "$(echo "$version" | grep -c "$scratch")" = 5 ]
case $version in *"$checkout/"*) exit 1 ;; esac
demo=$(as_user "$scratch"/*/bin/suasion demo)
echo "$demo" | grep -m1 'suasion.techniques.*Name calling'
as_user "$scratch"/*/bin/suasion __complete run --preset '' 2>/dev/null | grep -x bluesky
for name in "ONNX Runtime" github.com/segmentio/kafka-go "tokenizers v"; do
	grep -m1 "^==== $name" "$scratch"/*/share/doc/suasion/THIRD_PARTY_NOTICES
done
