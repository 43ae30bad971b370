#!/bin/sh
# Runs `make check` with R 4.5 from conda-forge, in the environment $1.
set -eu

if [ ! -x "$1/bin/R" ]; then
  packages=$(Rscript -e '
    fields <- read.dcf("DESCRIPTION", c("Imports", "Suggests"))
    names <- trimws(sub("[(].*", "", unlist(strsplit(fields, ","))))
    base <- rownames(installed.packages(priority = "base"))
    cat(paste0("r-", tolower(setdiff(names, base))))
  ')
  # The check renders the manual's formulas with V8.
  # shellcheck disable=SC2086
  micromamba create --yes --quiet --prefix "$1" --override-channels \
    --channel conda-forge r-base=4.5 r-v8 $packages
fi

# Packages that were built for the machine's R must stay out of sight.
unset R_LIBS R_LIBS_USER R_LIBS_SITE MAKEFLAGS
# conda-forge's R adds this flag itself.
export _R_CHECK_COMPILATION_FLAGS_KNOWN_=-march=nocona
micromamba run --prefix "$1" make check BUILD="$BUILD/latest"
