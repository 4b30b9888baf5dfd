"""The server: the authoritative match, and the clients that it lets in."""
