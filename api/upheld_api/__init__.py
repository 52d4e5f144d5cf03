"""The HTTP API: thin routes over `upheld.service`."""
