"""The span detector, which decides the verdict."""
