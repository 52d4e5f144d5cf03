"""The Celery workers: thin tasks over `upheld.service`."""
