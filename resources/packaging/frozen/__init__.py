"""Code that runs inside the frozen application and nowhere else."""
