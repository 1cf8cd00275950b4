"""From goals to a pose."""
