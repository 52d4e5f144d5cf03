.PHONY: bench-knowledge

bench-knowledge: install-dev ## Accuracy, cost and memory with sources buried in 1,000 pages: DATA=FOLDER [SPLIT=dev]
	$(BIN)/python -m benchmark.knowledge $(DATA)/$(SPLIT)/everyday.jsonl.gz $(DATA)/train/ragtruth_sources.jsonl.gz $(ARGS)
