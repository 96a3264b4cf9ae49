LLVM_FLAGS = -isystem $(shell $(LLVM_CONFIG) --includedir)
LLVM_LIBS = -L$(shell $(LLVM_CONFIG) --libdir) -Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir) $(shell $(LLVM_CONFIG) --libs) -lstdc++

$(BUILD)/obj/src/compiler/%.o: PART_FLAGS = $(LLVM_FLAGS) $(GLIB_FLAGS)

$(HOME_DIR)/heddle-compile: $(call objects,src/compiler src/compiler/* src/compiler/cpu/*) $(COMMON)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -Wl,--build-id $^ $(LLVM_LIBS) $(GLIB_LIBS) -o $@

PRODUCTS += $(HOME_DIR)/heddle-compile
