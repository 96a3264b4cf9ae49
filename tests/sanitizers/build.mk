# make sanitize runs the runtime's tests under ASan and UBSan, then under TSan, then with allocations failing.
# Each sanitizer has a libheddle of its own, in a home that borrows everything else from the ordinary one.
SANITIZED_TESTS := tests/runtime tests/graphs tests/grids tests/modules tests/faults

WRAPPED := malloc calloc realloc aligned_alloc strdup asprintf vasprintf mmap runner_enter_library runner_leave_library
address_CFLAGS := -fsanitize=address,undefined -fno-sanitize-recover=all
address_LDFLAGS := $(BASE_FLAGS) tests/sanitizers/Inputs/failing.c $(WRAPPED:%=-Wl,--wrap=%)
# Kernels run on stacks that they walk away from, which neither sanitizer expects.
thread_CFLAGS := -fsanitize=thread --param tsan-instrument-func-entry-exit=0
$(BUILD)/obj/src/runtime/cpu/%.o $(BUILD)/obj/src/check/%.o $(BUILD)/obj/src/profile/%.o: \
    BASE_FLAGS += $(if $(findstring -fsanitize=address,$(CFLAGS)),--param asan-stack=0)

.PHONY: sanitize sanitize-allocations
sanitize: sanitize-address sanitize-thread sanitize-allocations

runtime-%: all
	@mkdir -p $(BUILD)/$*/root/lib/heddle && rm -f $(BUILD)/$*/root/lib/heddle/libheddle.so.1
	@ln -sfr $(filter-out %/libheddle.so.1,$(wildcard $(HOME_DIR)/*)) $(BUILD)/$*/root/lib/heddle
	@$(MAKE) $(IN_PARALLEL) -s BUILD=$(BUILD)/$* LTO= CFLAGS='-O1 -g1 -fno-omit-frame-pointer $($*_CFLAGS)' \
	    LDFLAGS="$(subst ",\",$($*_CFLAGS) $($*_LDFLAGS))" $(BUILD)/$*/root/lib/heddle/libheddle.so.1

# Reports go to files, as many tests expect their programs to fail.
sanitize-%: runtime-%
	@rm -rf $(BUILD)/$*/reports && mkdir $(BUILD)/$*/reports
	@$(LIT) -Dsanitizer=$* $(SANITIZED_TESTS); status=$$?; ! grep -rh '' $(BUILD)/$*/reports && exit $$status

sanitize-allocations: sanitize-address
	@$(LIT) -Dsanitizer=address tests/sanitizers/Inputs/sites.test
