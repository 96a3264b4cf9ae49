# The packages that tests/python runs, at pinned releases and with none of NVIDIA's libraries.
PYTHON_PACKAGES := $(BUILD)/python-packages

$(PYTHON_PACKAGES)/installed: tests/python/requirements.txt
	@echo "Installing the packages of $< from PyPI into $(PYTHON_PACKAGES)"
	@python3 -m venv $(PYTHON_PACKAGES)
	@$(PYTHON_PACKAGES)/bin/pip install --quiet --disable-pip-version-check --no-deps --no-compile --requirement $<
	@touch $@

check: $(if $(filter tests tests/ tests/python%,$(T)),$(PYTHON_PACKAGES)/installed)

# With the tests that take too long for make test: torch.compile, and MUSA's extensions.
.PHONY: check-python
check-python: all $(PYTHON_PACKAGES)/installed
	@$(LIT) -Dlong tests/python
