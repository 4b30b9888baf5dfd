"""What a game names: its declarations, entities, queries and actions."""
