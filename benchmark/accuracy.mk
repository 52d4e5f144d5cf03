.PHONY: bench-accuracy bench-cost bench-languages

SPLIT ?= test

bench-accuracy: install ## Accuracy beside simpler checkers on DATA/test: DATA=FOLDER [SPLIT=dev] [ARGS=...]
	$(BIN)/python -m benchmark.accuracy $(DATA)/$(SPLIT) $(ARGS)

bench-cost: install ## CPU time per answer beside one ModernBERT-base pass: DATA=FOLDER
	$(BIN)/python -m benchmark.cost $(DATA)/$(SPLIT)/ragtruth.jsonl.gz

bench-languages: install ## Accuracy in each language, among long sources, and its cost: DATA=FOLDER [ROWS=FILE]
	$(BIN)/python -m benchmark.languages $(or $(ROWS),benchmark/languages.jsonl.gz) --padding $(DATA)/dev/everyday.jsonl.gz
