.PHONY: bench-derivations

bench-derivations: install ## Right values that get a derivation, and wrong ones that do by chance: CASES="FILE..."
	$(BIN)/python -m benchmark.derivations $(CASES)
