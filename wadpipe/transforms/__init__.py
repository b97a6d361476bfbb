"""Changes to a mod that a recipe asks for."""
