# Small pieces that are linked into users' programs. sdk/build.mk makes the static runtimes of STATIC_STUB.
STUBS_BUILD := $(BUILD)/obj/src/stubs
STATIC_STUB := $(STUBS_BUILD)/static_stub.o
$(STATIC_STUB): PART_FLAGS = -I$(STUBS_BUILD)
$(BUILD)/lint/src/stubs/%: TIDY_EXTRA = -I$(STUBS_BUILD)
$(STATIC_STUB) $(BUILD)/lint/src/stubs/static_stub.c.ok: $(STUBS_BUILD)/exports.def

$(STUBS_BUILD)/exports.def: $(HOME_DIR)/libheddle.so.1
	@mkdir -p $(@D)
	nm -D --defined-only --with-symbol-versions $< | \
	    awk '$$2 ~ /^[TW]$$/ && $$3 !~ /@heddle_1/ { sub(/@.*/, "", $$3); print "EXPORT(" $$3 ")" }' >$@

$(STUBS_BUILD)/nvtx.o: PART_FLAGS = -fvisibility=default
$(HOME_DIR)/cuda/lib64/libnvToolsExt.a: $(STUBS_BUILD)/nvtx.o
	@mkdir -p $(@D)
	$(AR) rcsD $@ $^

# The front end compiles this one at each device link.
$(HOME_DIR)/linked_image.c: src/stubs/linked_image.c
	install -D -m 644 $< $@

PRODUCTS += $(HOME_DIR)/cuda/lib64/libnvToolsExt.a $(HOME_DIR)/linked_image.c
