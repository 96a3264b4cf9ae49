# make run builds Heddle, and with it an example. EXAMPLE=examples/matmul.mu chooses another.
EXAMPLE := examples/gravity.cu

.PHONY: run
run:
	@echo "Building Heddle"
	@$(MAKE) $(IN_PARALLEL) -s all
	$(ROOT)/bin/heddle run $(EXAMPLE)
