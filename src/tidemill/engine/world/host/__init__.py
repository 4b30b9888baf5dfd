"""What a host calls to make, step and free worlds."""
