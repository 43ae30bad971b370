#!/bin/sh
# Runs the quick tests on a build with GCC's address, leak and undefined-behaviour
# sanitizers: those whose topic matches $1, or else all that bear on C. Reports
# go to files, so that those of worker processes count too.
set -eu

export BUILD="${BUILD:-$PWD/build}/sanitize"
reports="$BUILD/reports"
rm -rf "$reports"
mkdir -p "$reports"

sanitizers="-fsanitize=address,undefined,float-cast-overflow,bounds-strict"
cat >"$BUILD/Makevars" <<END
CC = gcc $sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer
CFLAGS = -g -O1
END
R_MAKEVARS_USER="$BUILD/Makevars" sh tools/install.sh "$BUILD/library" \
  --no-test-load --no-docs

# R leaks by design, so a leak sets no exit code, and is judged below.
common="log_path='$reports/report':abort_on_error=1:stack_trace_format='#%n %m %f %S'"
# The sanitizers slow every allocation, and R makes many. So each records only a
# short stack, and R's byte-code compiler is turned off.
quick=malloc_context_size=4:quarantine_size_mb=64
# These test files are about R code, and others call the same C.
about_r='plot|print|format$|describe|labels|benchmark-data|adapters|globals'
about_r="$about_r|^data-(classed|column|formula|group|interactions|leaks)"
about_r="$about_r|^data-(response|source|suspicious|terms|text)"
about_r="$about_r|result-(bind|object)|results$|recommend|differences"
about_r="$about_r|^sim-(rare|run)|sample-size|pop-like|audit|futures"
about_r="$about_r|learner-(model|parsnip|mlr3|workflow)"
if [ -n "${1:-}" ]; then set -- --only "$1"; else set -- --except "$about_r"; fi
status=0
env R_LIBS="$BUILD/library:${R_LIBS:-}" CVMOMENTS_FULL_TESTS=false \
  CVMOMENTS_ALL_PACKAGES=false CVMOMENTS_OVERLAY= R_ENABLE_JIT=0 \
  ASAN_OPTIONS="$common:$quick:exitcode=0:detect_leaks=1:allocator_may_return_null=1" \
  UBSAN_OPTIONS="$common:print_stacktrace=1" \
  LD_PRELOAD="$(gcc -print-file-name=libasan.so)" \
  Rscript tools/test.R "$@" || status=$?

# A leak is the package's if the package called the allocator: frame 1.
find "$reports" -type f -exec awk -v RS= '
  /ERROR: AddressSanitizer|runtime error:|LeakSanitizer has encountered/ ||
  (/leak of/ && /\n#1 [^\n]*cvmoments[.]so/) { print FILENAME ":\n" $0 "\n"; found = 1 }
  END { exit found }
' {} + || status=1

exit "$status"
