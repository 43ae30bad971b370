#!/bin/sh
# Fails unless man/ and NAMESPACE are what roxygen2 writes, without complaint.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R DESCRIPTION NAMESPACE R man "$work"

(cd "$work" && Rscript -e 'options(warn = 2); roxygen2::roxygenise(load_code = "source")')

if ! { diff -ru man "$work/man" && diff -u NAMESPACE "$work/NAMESPACE"; }; then
  echo "man/ or NAMESPACE is out of date: run make docs." >&2
  exit 1
fi
