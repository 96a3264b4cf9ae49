# The front end has clang link this bitcode into users' objects: see calls.h.
$(BUILD)/obj/src/openmp/%.bc: src/openmp/%.c
	@mkdir -p $(@D)
	$(CLANG) $(BASE_FLAGS) -O2 -MMD -MP -emit-llvm -c $< -o $@

$(HOME_DIR)/openmp/openmp.bc: $(patsubst %.o,%.bc,$(call objects,src/openmp))
	@mkdir -p $(@D)
	$(shell $(LLVM_CONFIG) --bindir)/llvm-link $^ -o $@

$(HOME_DIR)/openmp/omp.h: src/openmp/omp.h
	install -D -m 644 $< $@

PRODUCTS += $(HOME_DIR)/openmp/openmp.bc $(HOME_DIR)/openmp/omp.h
