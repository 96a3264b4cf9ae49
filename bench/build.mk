# make bench compares kernels' speed with the peers'; make bench-targets measures the other targets.
# BENCH_FLAGS go to the script. See bench/README.md.
.PHONY: bench bench-bang bench-blas bench-ptx bench-targets
bench:
	@$(MAKE) $(IN_PARALLEL) -s all
	bench/compare $(HOME_DIR)/cuda/bin/nvcc --markdown $(BUILD)/bench.md --svg $(BUILD)/bench.svg $(BENCH_FLAGS)
	@$(MAKE) -s bench-bang
	@$(MAKE) -s bench-blas
	bench/targets $(HOME_DIR)/cuda/bin/nvcc --checking --rounds 2

bench-bang:
	@$(MAKE) $(IN_PARALLEL) -s all
	bench/bang $(HOME_DIR)/neuware/bin/cncc

bench-blas:
	@$(MAKE) $(IN_PARALLEL) -s all
	bench/blas $(HOME_DIR)/cuda/bin/nvcc

bench-ptx:
	@$(MAKE) $(IN_PARALLEL) -s all
	bench/ptx $(HOME_DIR)/cuda/bin/nvcc $(BENCH_FLAGS)

bench-targets:
	@$(MAKE) $(IN_PARALLEL) -s all
	bench/targets $(HOME_DIR)/cuda/bin/nvcc --markdown $(BUILD)/targets.md $(BENCH_FLAGS)

# The harness includes a list of cases, which compare writes.
$(BUILD)/lint/bench/%: TIDY_EXTRA = -Ibench/harness -I$(BUILD)/lint -fopenmp
$(BUILD)/lint/bench/harness/main.c.ok: $(BUILD)/lint/cases.inc
$(BUILD)/lint/cases.inc:
	@mkdir -p $(@D)
	@echo 'CASE(empty)' >$@
