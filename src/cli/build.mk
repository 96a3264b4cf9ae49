CLI_COMMON := $(call objects,src/cli) $(COMMON) $(HOME_DIR)/libheddle.so.1
TOOL_LINKS := $(addprefix $(HOME_DIR)/cuda/bin/,compute-sanitizer cuda-memcheck ncu nsys nvprof)
QUERY_LINKS := $(addprefix $(HOME_DIR)/,cuda/bin/nvidia-smi cuda/bin/deviceQuery cuda/extras/demo_suite/deviceQuery \
               musa/bin/mthreads-gmi musa/bin/musaInfo musa/bin/musa_version_query musa/bin/musa_toolkits_version \
               musa/bin/musa_runtime_version neuware/bin/cnmon)

REPORT_FOLDERS := src/report src/check/report src/profile/report
$(patsubst %,$(BUILD)/obj/%/%.o,src/cli $(REPORT_FOLDERS)): PART_FLAGS = $(GLIB_FLAGS) -Isdk/include/cuda

DOCTOR_FLAGS = $(CLANG_NAME) -DHEDDLE_CCCL_PACKAGE='"$(CCCL_PACKAGE)"'
$(BUILD)/obj/src/cli/heddle/doctor.o: BASE_FLAGS += $(DOCTOR_FLAGS)
$(BUILD)/lint/src/cli/heddle/doctor.c.ok: TIDY_EXTRA = $(DOCTOR_FLAGS)

$(HOME_DIR)/doctor.cu: src/cli/heddle/doctor.cu
	install -D -m 644 $< $@

# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, which may lead to another installation.
$(ROOT)/bin/heddle: $(call objects,src/cli/heddle $(REPORT_FOLDERS)) \
                    $(addprefix $(BUILD)/obj/src/profile/,ledger.o metrics.o) $(CLI_COMMON)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(GLIB_LIBS) -ljansson -ldw -lstdc++ -lm \
	    -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/heddle' -o $@

$(HOME_DIR)/heddle-query: $(call objects,src/cli/query) $(CLI_COMMON)
	$(CC) $(LDFLAGS) $^ $(GLIB_LIBS) -ljansson -Wl,--disable-new-dtags,-rpath,'$$ORIGIN' -o $@

$(QUERY_LINKS): | $(HOME_DIR)/heddle-query
	@mkdir -p $(@D)
	ln -sfr $| $@

$(TOOL_LINKS): | $(ROOT)/bin/heddle
	@mkdir -p $(@D)
	ln -sfr $| $@

PRODUCTS += $(ROOT)/bin/heddle $(HOME_DIR)/doctor.cu $(TOOL_LINKS) $(QUERY_LINKS)
