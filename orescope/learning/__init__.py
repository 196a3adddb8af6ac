"""Folds, metrics, the swarm and the training loop, shared by every method."""
