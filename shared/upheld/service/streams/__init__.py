"""Verification jobs whose answer arrives over a socket, and is checked as it comes."""
