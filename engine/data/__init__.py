"""Tables, their columns' roles, and generated data."""
