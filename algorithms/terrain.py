"""Mining areas from terrain."""
