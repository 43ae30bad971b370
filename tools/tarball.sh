#!/bin/sh
# Builds the source package into the folder $1, and gives any other arguments to
# R CMD build. It works on a copy, because R would otherwise copy all of build/,
# where other steps may be writing.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$1" "$work/cvmoments"
tar -c --exclude=./build --exclude=./.git . | tar -x -C "$work/cvmoments"

cd "$1"
shift
unset CVMOMENTS_DATA
R CMD build "$@" "$work/cvmoments"
