.PHONY: bench-gateway test-peers

bench-gateway: install ## What the gateway adds to a stream, beside calling the provider: DATA=FOLDER
	$(BIN)/python -m benchmark.gateway $(DATA)

PEERS ?= .venv/peers

test-peers: install-dev ## Run a real LiteLLM proxy and OpenAI's Node SDK against the gateway (needs uv and npm)
	$(UV) venv --quiet --allow-existing --python $(BIN)/python $(PEERS)
	$(UV) pip install --quiet --python $(PEERS) 'litellm[proxy]'
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(PEERS) openai
	PEERS=$(abspath $(PEERS)) $(BIN)/pytest tests/gateway/peers/with_litellm.py tests/gateway/peers/with_node.py
