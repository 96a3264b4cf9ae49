$(BUILD)/obj/src/driver/%.o: PART_FLAGS = $(GLIB_FLAGS) -DHEDDLE_CLANG='"$(CLANG)"'
$(BUILD)/lint/src/driver/%: TIDY_FLAGS += -DHEDDLE_CLANG='"$(CLANG)"' -I$(BUILD)/obj/sdk

$(HOME_DIR)/heddle-driver: $(call objects,src/driver src/driver/rewrite) $(COMMON)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(GLIB_LIBS) -o $@

# The driver compiles this into users' programs.
$(HOME_DIR)/linked_image.c: src/driver/support/linked_image.c
	install -D -m 644 $< $@

PRODUCTS += $(HOME_DIR)/heddle-driver $(HOME_DIR)/linked_image.c
