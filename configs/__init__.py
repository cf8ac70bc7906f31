"""The built-in experiments, installed as `agqbench.configs`."""
