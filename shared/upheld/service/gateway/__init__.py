"""Guards an app that calls its model through us. docs/gateway.md describes it."""
