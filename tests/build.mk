# make test lints and runs every test. make check T=tests/runtime runs one folder or file, without lint, and
# LIT_FLAGS=-a shows every command.
T := tests
LLVM_BIN = $(shell $(LLVM_CONFIG) --bindir)
LIT = $(LLVM_BIN)/lit -sv --no-progress-bar -Dbuild=$(BUILD) -Dllvm_bin=$(LLVM_BIN) $(LIT_FLAGS)
RESULTS := $(BUILD)/results.json

include tests/fuzz/build.mk tests/python/build.mk tests/sanitizers/build.mk

.PHONY: check test
check: all
	@$(call require_paths,T)
	@$(LIT) $(T)

test: LIT += -Dsanitized
test:
	@$(call require_paths,T)
	@$(MAKE) $(IN_PARALLEL) -s all
	@$(MAKE) $(IN_PARALLEL) -s runtime-address runtime-thread $(FUZZERS) $(PYTHON_PACKAGES)/installed
	@rm -f $(RESULTS)
	@$(MAKE) $(IN_PARALLEL) -k lint; lint=$$?; $(LIT) -o $(RESULTS) $(T); scripts/summarise $$lint $(RESULTS)

# make gpu-tests builds the tests for a GPU into a folder. Copy that to a machine with a card, and start `run` in it.
.PHONY: gpu-tests
gpu-tests:
	@$(MAKE) $(IN_PARALLEL) -s all
	@python3 tests/nvidia/Inputs/gather.py $(HOME_DIR) $(BUILD)/gpu-tests
	@echo "On a machine with an NVIDIA GPU, start $(BUILD)/gpu-tests/run"

# make proof compares both executors with an oracle on random kernels. CPUS="x86-64 x86-64-v3" takes turns at those
# processors, and PROOF_FLAGS="--with lock" passes on other options of prove.py.
FIRST := 0
KERNELS := 2000
.PHONY: proof
proof: all
	@python3 -B tests/proof/prove.py $(FIRST) $(KERNELS) --nvcc $(CUDA)/bin/nvcc --failures tests/proof --cpus $(CPUS) \
	    $(PROOF_FLAGS)

.PHONY: endurance
endurance: all
	$(CUDA)/bin/nvcc -O2 tests/faults/endurance.cu -o $(BUILD)/endurance
	$(BUILD)/endurance 1000000
