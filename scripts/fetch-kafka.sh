#!/bin/sh
# Copies Apache Kafka's jars, at the version in scripts/third_party/kafka/pom.xml, into the folder given.
set -eu
libs=${1:?usage: fetch-kafka.sh FOLDER}

missing=
java_version=$(java -XshowSettings:properties -version 2>&1 | sed -n 's/.*java\.specification\.version = \([0-9]*\).*/\1/p')
if [ "${java_version:-0}" -lt 17 ]; then
	echo "missing prerequisite: Java 17 or newer (Debian: apt install default-jre-headless)" >&2
	missing=yes
fi
if ! command -v mvn >/dev/null; then
	echo "missing prerequisite: mvn (Debian: apt install maven)" >&2
	missing=yes
fi
[ -z "$missing" ] || exit 1

# Moved into place at the end, so that an interrupted download is not taken for a whole one.
rm -rf "$libs.partial"
mkdir -p "$libs.partial"
mvn --batch-mode --quiet --strict-checksums --file "$(dirname "$0")/third_party/kafka/pom.xml" dependency:copy-dependencies \
	-DincludeScope=runtime -DoutputDirectory="$(cd "$libs.partial" && pwd)"
rm -rf "$libs"
mv "$libs.partial" "$libs"
