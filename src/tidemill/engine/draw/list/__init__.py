"""The draw list: the quads, meshes and batches of one frame, which a renderer replays."""
