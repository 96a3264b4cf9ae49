# make install, uninstall, deb and conda. The last two leave their packages in build.
SHARE := $(ROOT)/share
MANUAL := share/man/man1/heddle.1
COMPLETION := share/bash-completion/completions/heddle
INSTALLED := bin/heddle lib/heddle share/doc/heddle $(MANUAL) $(COMPLETION)

$(ROOT)/$(MANUAL): packaging/heddle.1
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

$(ROOT)/$(COMPLETION): packaging/completion.bash
	install -D -m 644 $< $@

$(SHARE)/doc/heddle/NOTICE: LICENSE NOTICE CHANGELOG.md CONTRIBUTING.md $(wildcard README*.md) $(shell find docs examples -type f -not -name '*.mk')
	@rm -rf $(@D) && mkdir -p $(@D)
	@cp --parents $^ $(@D)

PRODUCTS += $(ROOT)/$(MANUAL) $(ROOT)/$(COMPLETION) $(SHARE)/doc/heddle/NOTICE

.PHONY: install uninstall deb conda

# The shell reads the destination from its environment, so it may hold any character.
PREFIX ?= /usr/local
install uninstall: export DESTINATION = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
install:
	@$(MAKE) $(IN_PARALLEL) -s all
	@umask 022 && for part in $(INSTALLED); do \
	    place="$$DESTINATION/$$part" && mkdir -p "$${place%/*}" && rm -rf "$$place" && \
	    cp -RP $(ROOT)/$$part "$$place" && chmod -R go+rX "$$place" || exit; \
	done
	@echo "Installed. To use it: eval \"\$$('$$DESTINATION/bin/heddle' env)\""

uninstall:
	@test -e "$$DESTINATION/lib/heddle" || { echo "Heddle is not installed in $$DESTINATION: set PREFIX" >&2; exit 1; }
	@for part in $(INSTALLED); do rm -rf "$$DESTINATION/$$part" || exit; done
	@echo "Removed Heddle from $$DESTINATION"

deb:
	@$(MAKE) $(IN_PARALLEL) -s all
	@packaging/build-deb $(ROOT) $(VERSION) $(BUILD)

# conda-forge has no uthash, libclc or static Boost.Context. None needs more than libc, so the recipe takes this system's.
conda:
	@command -v rattler-build >/dev/null || { echo "make conda needs rattler-build, from conda-forge" >&2; exit 1; }
	@rm -rf $(BUILD)/conda/source && mkdir -p $(BUILD)/conda/source/borrowed
	@git ls-files -z | xargs -0 cp --parents -t $(BUILD)/conda/source
	@cp -rL $(LIBCLC) $(addprefix /usr/include/,uthash.h utlist.h) \
	    $$($(CC) -print-file-name=libboost_context.a) $(BUILD)/conda/source/borrowed
	HEDDLE_VERSION=$(VERSION) rattler-build build --recipe packaging/conda --channel conda-forge \
	    --output-dir $(BUILD)/conda/channel $(CONDA_FLAGS)
