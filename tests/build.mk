# make check T=tests/runtime runs one folder or file; LIT_FLAGS=-a shows every command.
T := tests
LLVM_BIN = $(shell $(LLVM_CONFIG) --bindir)

.PHONY: check
check: all
	@$(LLVM_BIN)/lit -sv --no-progress-bar -Dbuild=$(BUILD) -Dllvm_bin=$(LLVM_BIN) $(LIT_FLAGS) $(T)
