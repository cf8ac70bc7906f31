"""Simulated experts."""
