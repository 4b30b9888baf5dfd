"""Whether a frame would look as the last one did, so that an idle game can skip drawing it."""

from tidemill.engine.core.memory.byte_runs import hash_bytes, scramble
from tidemill.engine.core.primitives.marks import export
from tidemill.engine.core.primitives.numbers import uint8, uint64
from tidemill.engine.core.primitives.raw import size_of
from tidemill.engine.draw.list.frame import finish_drawing
from tidemill.engine.draw.list.mesh_list import MeshDraw
from tidemill.engine.draw.list.quads import Batch, QuadInstance, Word

BUSY = 16384  # A frame of more instances is seldom still, and comparing it takes a while.


@export
def has_changed() -> bool:
    """Finish the frame, and say whether it differs from the one that was asked about last."""
    drawing = finish_drawing()
    instances, batches, meshes = drawing.layer.instances, drawing.layer.batches, drawing.meshes
    before = drawing.digest
    drawing.digest = 0
    # A target keeps its contents, so the same draws may change it again.
    if instances.count + meshes.draws.count > BUSY or meshes.is_restless or drawing.uses_targets:
        return True
    digest = hash_bytes(instances.items.cast(uint8), instances.count * size_of(QuadInstance))
    words = drawing.words
    digest = scramble(digest, hash_bytes(words.items.cast(uint8), words.count * size_of(Word)))
    digest = scramble(digest, hash_bytes(batches.items.cast(uint8), batches.count * size_of(Batch)))
    draws = meshes.draws.items.cast(uint8)
    digest = scramble(digest, hash_bytes(draws, meshes.draws.count * size_of(MeshDraw)))
    digest = scramble(digest, hash_bytes(meshes.data.items, meshes.data.count))
    for index in range(meshes.geometries.count):
        digest = scramble(digest, uint64(meshes.geometries[index].digest))
    for index in range(meshes.programs.count):
        digest = scramble(digest, uint64(meshes.programs[index].key))
    for image in drawing.images:
        digest = scramble(digest, uint64(image.version))
    drawing.digest = scramble(digest, uint64(drawing.atlas.generation)) | 1
    return drawing.digest != before
