"""What the residuals say of the noise: its shape, its size along the inputs, and outliers."""
