"""Where values live: cells, the scratch arena that they are born in, and native buffers."""
