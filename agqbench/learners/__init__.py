"""Learners turn a task and its answers into a model."""
