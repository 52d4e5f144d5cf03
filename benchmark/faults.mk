.PHONY: bench-faults

bench-faults: install-dev ## Send 2,000 jobs through crashes, a full disk and a cut network, and count what is lost or doubled
	$(BIN)/python -m benchmark.faults
