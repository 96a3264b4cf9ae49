# make lint checks, and make format rewrites. ONLY=src/runtime narrows either to some folders or files.
# clang-tidy leaves a stamp for each file, so a second run checks only what has changed.
CLANG_FORMAT ?= clang-format-$(LLVM_VERSION)
CLANG_TIDY ?= clang-tidy-$(LLVM_VERSION)
VENV := $(BUILD)/venv

ONLY := .ci bench examples packaging scripts sdk src tests
FILES := $(sort $(shell find $(ONLY) -type f -not -path '*/__pycache__/*' 2>/dev/null))
# $(call scripts_for,INTERPRETER): the files whose first line names it.
scripts_for = $(shell awk '/^\#!.*$1/ { print FILENAME } { nextfile }' $(FILES) </dev/null)

# Tests in the device languages keep their layout: it is often the thing tested.
FORMATTED_FILES := $(sort $(filter %.c %.h,$(FILES)) \
                     $(filter-out tests/%,$(filter %.cpp %.hpp %.cu %.cuh %.mu %.mlu,$(FILES))))
SHELL_FILES = $(filter %.bash,$(FILES)) $(call scripts_for,sh$$)
PYTHON_FILES = $(sort $(filter %.py,$(FILES)) $(call scripts_for,python))
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES))
TIDY_STAMPS := $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c,$(FILES)))

# A part whose files need more than these sets TIDY_EXTRA for $(BUILD)/lint/FOLDER/%.
TIDY_FLAGS = $(BASE_FLAGS) $(GLIB_FLAGS) $(LLVM_FLAGS) -isystem sdk/include/cuda -isystem sdk/include/neuware \
             $(TIDY_EXTRA)
# The analyser's default budget of 225000 nodes a function takes most of the time and finds little more.
ANALYSER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=20000

.PHONY: lint lint-format lint-layers lint-shell lint-python format
lint: lint-format lint-layers lint-shell lint-python $(TIDY_STAMPS)

lint-layers:
	@scripts/check-layers src

lint-format:
	@$(call require_paths,ONLY)
	@$(if $(FORMATTED_FILES),$(CLANG_FORMAT) --dry-run -Werror $(FORMATTED_FILES))

lint-shell:
	@$(if $(strip $(SHELL_FILES)),shellcheck $(SHELL_FILES))

lint-python: $(VENV)/installed
	@$(if $(PYTHON_FILES),$(VENV)/bin/ruff check -q $(PYTHON_FILES))
	@$(if $(PYTHON_FILES),$(VENV)/bin/ruff format -q --diff $(PYTHON_FILES))
	@$(if $(TYPED_FILES),$(VENV)/bin/mypy --no-error-summary --cache-dir=$(BUILD)/lint/mypy $(TYPED_FILES))

$(BUILD)/lint/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	@$(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) $(ANALYSER_BUDGET) -fno-caret-diagnostics
	@$(CLANG) $(TIDY_FLAGS) -w -MM -MP -MT $@ -MF $@.d $<
	@touch $@

format: $(VENV)/installed
	@$(call require_paths,ONLY)
	@$(if $(FORMATTED_FILES),$(CLANG_FORMAT) -i $(FORMATTED_FILES))
	@$(if $(PYTHON_FILES),$(VENV)/bin/ruff format -q $(PYTHON_FILES))

$(VENV)/installed: scripts/requirements.txt
	@echo "Installing $$(xargs <$<) from PyPI into $(VENV)"
	@python3 -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --requirement $<
	@touch $@

-include $(TIDY_STAMPS:=.d)
