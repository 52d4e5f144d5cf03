"""Works out what follows from the evidence by arithmetic, the calendar or a time zone."""
