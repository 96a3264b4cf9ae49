CLANG_NAME := -DHEDDLE_CLANG='"$(INSTALLED_CLANG)"'
$(BUILD)/obj/src/driver/%.o: PART_FLAGS = $(GLIB_FLAGS) $(CLANG_NAME)
$(BUILD)/lint/src/driver/%: TIDY_FLAGS += $(CLANG_NAME) -I$(BUILD)/obj/sdk

$(HOME_DIR)/heddle-driver: $(call objects,src/driver src/driver/rewrite) $(COMMON)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(GLIB_LIBS) -o $@

# The driver compiles these into users' programs.
$(HOME_DIR)/linked_image.c: src/driver/support/linked_image.c
	install -D -m 644 $< $@

$(HOME_DIR)/openmp/omp.h: src/driver/openmp/omp.h
	install -D -m 644 $< $@

$(BUILD)/obj/src/driver/%.bc: src/driver/%.c
	@mkdir -p $(@D)
	$(CLANG) $(BASE_FLAGS) -O2 -MMD -MP -emit-llvm -c $< -o $@

$(HOME_DIR)/openmp/openmp.bc: $(patsubst %.o,%.bc,$(call objects,src/driver/openmp))
	@mkdir -p $(@D)
	$(shell $(LLVM_CONFIG) --bindir)/llvm-link $^ -o $@

PRODUCTS += $(addprefix $(HOME_DIR)/,heddle-driver linked_image.c openmp/omp.h openmp/openmp.bc)

# What conda-forge's clang links, programs must find when they run.
ifeq ($(CLANG),$(CONDA_LLVM)/bin/clang-$(LLVM_VERSION))
CONDA_LIBRARIES := $(addprefix $(HOME_DIR)/tools/,libomp.so libstdc++.so.6 libgcc_s.so.1)
$(CONDA_LIBRARIES):
	@mkdir -p $(@D)
	ln -sf $(CONDA_LLVM)/lib/$(@F) $@

PRODUCTS += $(CONDA_LIBRARIES)
endif
