"""Spreading a frame's batches over targets of several images, so that renderers see only one.

Each further colour has its own depth and stencil, and is drawn by repeating the batches. A copy,
of a target's samples or of a cube's face, is made before anything may read it.
"""

from tidemill.engine.core.memory.buffer import Buffer
from tidemill.engine.core.primitives.raw import zeroed
from tidemill.engine.draw.list.draw_list import draw_list
from tidemill.engine.draw.list.image import Image
from tidemill.engine.draw.list.modes import StencilOp
from tidemill.engine.draw.list.quads import NO_COLOR, Area, Batch, BatchKind


def spread_batches() -> None:
    """Rewrite the batches that are not yet finished."""
    drawing = draw_list()
    batches, given, waiting = drawing.layer.batches, Buffer[Batch](), Buffer[Image]()
    for index in range(drawing.finished, batches.count):
        given.append(batches[index])
    batches.count, start = drawing.finished, 0
    while start < given.count:
        stop, target = start, given[start].target
        while stop < given.count and given[stop].target == target:
            for image in waiting:
                if _may_read(given[stop], image):
                    _add_copy(image)
            stop += 1
        output = 0
        while output == 0 or target != 0:
            image = drawing.images[target]
            for index in range(start, stop):
                _add_for(image, given[index], output)
            if image.copy_to != 0 and not image.needs_copy:
                image.needs_copy = True
                waiting.append(image)
            target, output = image.next_color, output + 1
        start = stop
    for image in waiting:
        _add_copy(image)
    given.release()
    waiting.release()


def _may_read(batch: Batch, image: Image) -> bool:
    is_own = draw_list().images[batch.target].owner == image.owner
    return batch.image == image.copy_to or (batch.kind == BatchKind.MESH and not is_own)


def _add_copy(image: Image) -> None:
    drawing, copy = draw_list(), zeroed(Batch)
    needed, image.needs_copy, whole = image.needs_copy, False, drawing.images[image.copy_to]
    copy.kind, copy.count = BatchKind.COPY, 1
    copy.target, copy.image = image.copy_to, image.state.batch.target
    copy.clip = Area(0, 0, whole.width, whole.height)
    if image.copy_tile >= 0:
        left, top = image.copy_tile % 3 * image.width, image.copy_tile // 3 * image.height
        copy.clip = Area(left, top, left + image.width, top + image.height)
    if needed and whole.handle != 0:
        drawing.layer.batches.append(copy)


def _add_for(image: Image, batch: Batch, output: int) -> None:
    """Add a batch for one image of its target. Only a frag with so many colours shows there."""
    batches, meshes = draw_list().layer.batches, draw_list().meshes
    batch.target = image.state.batch.target if output > 0 else batch.target
    if batch.kind == BatchKind.CLEAR or (output == 0 and not image.has_no_color):
        batches.append(batch)
    elif batch.kind == BatchKind.MESH:
        end = batch.first + batch.count
        while batch.first < end:
            program, batch.count = meshes.draws[batch.first].program, 1
            while batch.first + batch.count < end:
                if meshes.draws[batch.first + batch.count].program != program:
                    break
                batch.count += 1
            has_color = output < meshes.programs[program].outputs and not image.has_no_color
            batch.output = output if has_color else NO_COLOR
            batches.append(batch)
            batch.first += batch.count
    elif batch.stencil_op != StencilOp.KEEP:
        batch.output = NO_COLOR
        batches.append(batch)
