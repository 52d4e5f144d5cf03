"""Works out weekdays, deadlines, lengths of time and time zones."""
