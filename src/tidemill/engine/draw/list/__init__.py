"""The draw list: the quads, meshes and batches of one frame, which a renderer replays.

- Batches are drawn in order, and each is a range of quads or of meshes that share their settings.
- Quads join the open batch without comparing settings. So whatever changes `DrawState.batch` must
  call `has_changed_settings`.
- Only after `finish_drawing` does every batch have its count, with the overlay last.
- All of it is native memory that is reused from frame to frame, and it holds no cell.

Read `quads`, `draw_state`, `draw_list` and `frame`. Then `atlas` for text, and `mesh_list` and
`mesh_draws` for meshes.
"""
