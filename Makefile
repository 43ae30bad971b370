# Every target installs what it needs: see tools/setup.R. Output goes to build/.

BUILD ?= $(CURDIR)/build

# R packages that the machine lacks are kept here, for all checkouts to share.
ifndef CVMOMENTS_CACHE
CVMOMENTS_CACHE := $(shell Rscript --no-init-file -e 'cat(tools::R_user_dir("cvmoments.dev", "cache"))')
endif
R_KIND := $(shell Rscript --no-init-file -e 'cat(R.version$$platform, format(getRversion()[, 1:2]), sep = "-")')

export BUILD CVMOMENTS_CACHE
export CVMOMENTS_LIBRARY := $(CVMOMENTS_CACHE)/$(R_KIND)/library
export CVMOMENTS_OVERLAY := $(CVMOMENTS_CACHE)/$(R_KIND)/overlay
export R_LIBS := $(BUILD)/library:$(CVMOMENTS_LIBRARY):$(R_LIBS)
ifdef CVMOMENTS_DATA
override CVMOMENTS_DATA := $(shell cd "$(CVMOMENTS_DATA)" && pwd)
export CVMOMENTS_DATA
endif

SETUP = Rscript tools/setup.R
WITH_OVERLAY = R_LIBS="$(CVMOMENTS_OVERLAY):$$R_LIBS"
C_FILES = $(shell find src -name '*.[ch]')
TARBALL = $(BUILD)/cvmoments_$(shell sed -n 's/^Version: //p' DESCRIPTION).tar.gz
# MANUAL=no leaves out the PDF manual, which needs TeX.
NO_MANUAL = $(if $(filter no,$(MANUAL)),--no-manual)
LATEST ?= $(CVMOMENTS_CACHE)/conda-r-4.5

.NOTPARALLEL:
.PHONY: help setup install demo run test test-all docs format lint lint-r \
  lint-format lint-tidy lint-warnings lint-docs tarball check check-minimal \
  check-install check-latest sanitize release-checks bench results clean

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "%-15s %s\n", $$1, $$2}'

setup: ## Install the groups of tools/setup.R that NEEDS names
	@$(SETUP) $(NEEDS)

install: ## Install the package into build/library
	@$(SETUP) imports
	@sh tools/install.sh "$(BUILD)/library"

demo: install ## Run an audit and both papers' experiments, and save their plots
	@$(SETUP) demo
	Rscript tools/demo.R

run: install ## Run the R file SCRIPT with the package installed
	$(WITH_OVERLAY) Rscript "$(SCRIPT)"

test: install ## Run the tests, or those that match TOPICS; some skip without a large package
	@$(SETUP) $(if $(filter true,$(CVMOMENTS_ALL_PACKAGES)),suggests overlay,tests)
	Rscript tools/test.R $(if $(TOPICS),--only "$(TOPICS)")

test-all: ## Install every suggested package, and run the long tests too
	@CVMOMENTS_ALL_PACKAGES=true CVMOMENTS_FULL_TESTS=true \
	  CVMOMENTS_RELEASE_TESTS=true $(MAKE) test

docs: ## Regenerate man/ and NAMESPACE
	@$(SETUP) imports docs
	Rscript -e 'roxygen2::roxygenise(load_code = "source")'

format: ## Format the C and R code
	@$(SETUP) clang-format styler
	clang-format -i $(C_FILES)
	$(WITH_OVERLAY) Rscript -e 'styler::style_dir(filetype = c("R", "Rmd"), exclude_dirs = "build")'

lint: lint-r lint-format lint-tidy lint-warnings lint-docs ## Run every static check

# lintr spends a third of its time collecting garbage unless R starts large.
lint-r: install
	@$(SETUP) suggests lintr
	Rscript tools/layers.R
	R_NSIZE=8M R_VSIZE=512M Rscript tools/lint.R

lint-format:
	@$(SETUP) clang-format
	@clang-format --dry-run --Werror $(C_FILES)

lint-tidy:
	@$(SETUP) clang-tidy
	sh tools/lint-c.sh tidy

lint-warnings:
	sh tools/lint-c.sh warnings

lint-docs:
	@$(SETUP) imports docs
	sh tools/lint-docs.sh

tarball: ## Build the source package
	@$(SETUP) imports suggests vignettes $(if $(NO_MANUAL),,manual)
	sh tools/tarball.sh "$(BUILD)" $(NO_MANUAL)

check: tarball ## R CMD check --as-cran
	@$(SETUP) overlay check
	$(WITH_OVERLAY) Rscript tools/check.R "$(TARBALL)" full $(NO_MANUAL) $(CHECK_FLAGS)

check-minimal: tarball ## The same, without suggested packages or OpenMP
	@$(SETUP) check
	Rscript tools/check.R "$(TARBALL)" minimal

check-install: tarball ## Install as users do, and run the README's example
	@$(SETUP) remotes
	Rscript tools/check-install.R "$(TARBALL)"

check-latest: ## R CMD check --as-cran on R 4.5; needs micromamba
	sh tools/check-latest.sh "$(LATEST)"

sanitize: ## Run the quick tests, or those that match TOPICS, under GCC's sanitizers
	@$(SETUP) imports suggests
	sh tools/sanitize.sh "$(TOPICS)"

release-checks: test-all check check-minimal check-install sanitize ## Run what .ci/run leaves for a release

bench: install ## Measure speed against other packages; PARTS picks some
	@$(SETUP) suggests
	Rscript bench/run.R $(PARTS)

results: install ## Recompute the papers' stored tables, or those of JOBS; needs CVMOMENTS_DATA
	@$(SETUP) suggests
	Rscript tools/results.R $(JOBS)

clean: ## Remove build/
	rm -rf build
