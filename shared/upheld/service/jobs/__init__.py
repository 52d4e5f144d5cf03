"""Jobs of every kind: accepting, finding and erasing them."""
