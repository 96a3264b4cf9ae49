# Installs the Debian packages that the goals need. Make brings an included file up to date before anything else
# and then starts again, so every rule finds its tools in place. PACKAGES=manual leaves the system alone.
PACKAGE_GOALS := $(if $(filter-out clean uninstall,$(or $(MAKECMDGOALS),all)),build run) \
                 $(if $(filter test check% lint% format,$(MAKECMDGOALS)),test) \
                 $(if $(filter check-aarch64,$(MAKECMDGOALS)),arm) \
                 $(if $(filter deb,$(MAKECMDGOALS)),deb) \
                 $(if $(filter bench%,$(MAKECMDGOALS)),bench)

ifneq ($(PACKAGES),manual)
ifneq ($(strip $(PACKAGE_GOALS)),)
include $(BUILD)/packages/$(subst $() ,-,$(strip $(PACKAGE_GOALS))).mk
endif
endif

$(BUILD)/packages/%.mk: scripts/packages.txt
	@scripts/install-packages $(subst -, ,$*)
	@mkdir -p $(@D) && touch $@
