# The library lives inside users' programs: it exports the vendors' names alone, and is never unloaded, because its
# threads and signal handlers outlast any dlclose. Its signal handler reads thread-local data, hence the TLS model.
TLS_MODEL := -ftls-model=initial-exec
$(BUILD)/obj/src/check/%.o $(BUILD)/obj/src/profile/%.o: PART_FLAGS = $(TLS_MODEL)

# A launch crosses twenty small files, and costs a fifth less when they are optimised together. That would drop the
# symbol versions that outdated.c gives in assembly.
LTO ?= -flto=auto
$(BUILD)/obj/src/runtime/%.o $(BUILD)/obj/src/api/%.o: PART_FLAGS = $(TLS_MODEL) $(LTO)
$(BUILD)/obj/src/api/outdated.o: PART_FLAGS = $(TLS_MODEL)

MUSA_STATUSES := $(BUILD)/obj/src/api/musa_statuses.o
$(MUSA_STATUSES): src/api/statuses.c sdk/include/cuda/tables/statuses.def sdk/rename.sed
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -E -P $< -o $(@:.o=.cuda.i)
	sed -E -f sdk/rename.sed $(@:.o=.cuda.i) >$(@:.o=.i)
	$(CC) $(BASE_FLAGS) $(CFLAGS) -c $(@:.o=.i) -o $@

$(HOME_DIR)/libheddle.so.1: $(call objects,src/runtime src/runtime/* src/api src/api/* src/check src/profile) \
                            $(MUSA_STATUSES) $(COMMON) src/api/versions.map
	@mkdir -p $(@D)
	$(CC) $(LTO) $(LDFLAGS) -shared -Wl,-soname,$(@F),-Bsymbolic,-z,defs,-z,nodelete,-z,noexecstack,--exclude-libs,ALL \
	    -Wl,--version-script,$(filter %.map,$^) $(filter-out %.map,$^) -l:libboost_context.a -o $@

PRODUCTS += $(HOME_DIR)/libheddle.so.1
