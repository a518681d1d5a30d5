"""Finding the inputs that meet a goal, and the experiments to run next."""
