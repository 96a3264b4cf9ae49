CLANG_NAME := -DHEDDLE_CLANG='"$(INSTALLED_CLANG)"'
$(BUILD)/obj/src/frontend/%.o: PART_FLAGS = $(GLIB_FLAGS) $(CLANG_NAME)
$(BUILD)/lint/src/frontend/%: TIDY_FLAGS += $(CLANG_NAME)

$(HOME_DIR)/heddle-frontend: $(call objects,src/frontend src/frontend/*) $(COMMON)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(GLIB_LIBS) -o $@

PRODUCTS += $(HOME_DIR)/heddle-frontend

# What conda-forge's clang links, programs must find when they run.
ifeq ($(CLANG),$(CONDA_LLVM)/bin/clang-$(LLVM_VERSION))
CONDA_LIBRARIES := $(addprefix $(HOME_DIR)/tools/,libomp.so libstdc++.so.6 libgcc_s.so.1)
$(CONDA_LIBRARIES):
	@mkdir -p $(@D)
	ln -sf $(CONDA_LLVM)/lib/$(@F) $@

PRODUCTS += $(CONDA_LIBRARIES)
endif
