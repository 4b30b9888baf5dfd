"""What a server and its clients share: the protocol, connections and the roster."""
