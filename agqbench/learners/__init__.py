"""The models that strategies and oracles fit."""
