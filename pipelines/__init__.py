"""The commands: options and wiring."""
