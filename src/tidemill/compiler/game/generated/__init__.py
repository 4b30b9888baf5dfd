"""Code that the compiler writes for a game's types: defaults, repairs, blends and inputs."""
