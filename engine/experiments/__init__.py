"""The paper's figures and the location Monte Carlo."""
