"""What every process of the service shares: settings, errors, logs, metrics and the bases of views."""
