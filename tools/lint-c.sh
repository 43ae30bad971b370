#!/bin/sh
# Checks the C source: "tidy" runs clang-tidy, and "warnings" compiles it with
# strict warnings as errors, with and without OpenMP.
set -eu

include=$(Rscript -e 'cat(R.home("include"))')

each_file() {
  find src -name '*.c' | sort | xargs -P 2 -I FILE "$@"
}

case $1 in
tidy)
  each_file clang-tidy --quiet FILE -- -std=c11 -isystem "$include" -fno-caret-diagnostics
  ;;
warnings)
  compiler=$(R CMD config CC)
  openmp=$(sed -n 's/^SHLIB_OPENMP_CFLAGS *= *//p' "$(R RHOME)/etc/Makeconf")
  for threads in "$openmp" ""; do
    # Some warnings need the optimiser. The two variables hold lists of words.
    # shellcheck disable=SC2086
    each_file $compiler $threads -std=c11 -O2 -isystem "$include" -Werror \
      -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wvla \
      -S FILE -o - >/dev/null
  done
  ;;
*)
  echo "Usage: $0 tidy|warnings" >&2
  exit 2
  ;;
esac
