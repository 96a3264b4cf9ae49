# The glue that `heddle python` puts on PYTHONPATH, with the sources that it builds against a package.
PYTHON_GLUE := $(patsubst src/%,$(HOME_DIR)/%,$(shell find src/python -type f -not -name '*.pyc' -path '*/_heddle/*') src/python/sitecustomize.py)
$(PYTHON_GLUE): $(HOME_DIR)/%: src/%
	install -D -m 644 $< $@

PRODUCTS += $(PYTHON_GLUE)

$(HOME_DIR)/libheddle-python.so: $(call objects,src/python) $(COMMON)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared $^ -o $@ -Wl,-z,defs

PRODUCTS += $(HOME_DIR)/libheddle-python.so
