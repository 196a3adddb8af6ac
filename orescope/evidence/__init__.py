"""Evidence layers, known ore, and the information value that links them."""
