#!/bin/sh
# Installs the package into the library $1, unless it is there and current. It
# compiles a copy, so that no stale object is linked and none is left in src/.
set -eu

mkdir -p "$1"
library=$(cd "$1" && pwd)
stamp="$library/cvmoments/sources.cksum"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/cvmoments"
for part in DESCRIPTION NAMESPACE LICENSE R man src inst data; do
  if [ -e "$part" ]; then cp -R "$part" "$work/cvmoments"; fi
done
cd "$work"
find cvmoments/src \( -name '*.o' -o -name '*.so' \) -exec rm {} +
find cvmoments -type f -exec cksum {} + | sort >sources.cksum
if [ -n "${R_MAKEVARS_USER:-}" ]; then cksum <"$R_MAKEVARS_USER" >>sources.cksum; fi
if cmp -s sources.cksum "$stamp"; then exit 0; fi

echo "Installing cvmoments into $library"
shift
if ! MAKEFLAGS=-j2 R CMD INSTALL -l "$library" "$@" cvmoments >install.log 2>&1; then
  cat install.log
  exit 1
fi
cp sources.cksum "$stamp"
