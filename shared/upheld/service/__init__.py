"""The features of the service, a folder each, with no HTTP. `wiring.py` lists all that runs in the background."""
