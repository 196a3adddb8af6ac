"""Mining areas from terrain (Yuan and others), on arrays of elevations in metres."""
