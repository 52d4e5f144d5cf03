"""Carries a request to its provider and the reply back, checked. The protocols are in `upheld.service.gateway`."""
