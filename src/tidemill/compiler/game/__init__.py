"""What a game is, beyond its functions: components, systems and views, and the rules for them."""
