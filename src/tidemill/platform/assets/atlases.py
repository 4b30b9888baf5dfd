"""Reading the JSON atlases of Aseprite and TexturePacker, whose frames are a hash or an array."""

import json
import os
from dataclasses import dataclass, replace

from tidemill.engine.assets import AssetError
from tidemill.engine.content.atlases import ClipStep, SpriteAtlas, SpriteClip
from tidemill.engine.draw.api.sprite_parts import AtlasFrame
from tidemill.engine.draw.images.textures import Texture
from tidemill.engine.draw.list.modes import Filter
from tidemill.engine.math.vectors import float2
from tidemill.platform.assets.decoded import read_file
from tidemill.platform.assets.nodes import Node
from tidemill.runtime.problems import say

DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
USUAL_DURATION = 100  # Milliseconds.
MOST_REPEATS = 1000


@dataclass
class AtlasFile:
    """An atlas, and the files that it was read from."""

    atlas: SpriteAtlas
    files: list[str]

    def with_filter(self, filter: Filter) -> SpriteAtlas:
        frames = [replace(f, texture=replace(f.texture, filter=filter)) for f in self.atlas.frames]
        return replace(self.atlas, frames=frames)


def read_atlas(path: str) -> AtlasFile:
    """Read an atlas and its image, or raise ValueError."""
    try:
        fields = json.loads(read_file(path))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error}); export the sheet with JSON data") from None
    if not (isinstance(fields, dict) and fields.get("frames")):
        raise ValueError("it has no `frames`; export it as JSON (Hash) or JSON (Array)")
    root = Node(fields, "the atlas", os.path.dirname(path))
    meta, listed = root.child("meta"), _listed_frames(root)
    try:
        texture = Texture.load(os.path.abspath(meta.path("image")))
    except AssetError as error:
        raise ValueError(str(error)) from None
    if meta.fields.get("related_multi_packs"):
        say(f"{path}: the other sheets of its multipack were skipped; load each as an atlas")
    slices = meta.children("slices", "slice")
    keys = next((keys for each in slices if (keys := _pivot_keys(each))), [])
    if len(slices) > bool(keys):
        say(f"{path}: its slices were skipped, apart from the first with a pivot")
    frames = [_frame(node, texture, keys, index) for index, (_, node) in enumerate(listed)]
    names = {os.path.splitext(name)[0]: index for index, (name, _) in enumerate(listed)}
    names |= {name: index for index, (name, _) in enumerate(listed)}
    clips = _clips(root, [node for _, node in listed], names)
    return AtlasFile(SpriteAtlas(frames, names, clips), [path, meta.path("image")])


def _listed_frames(root: Node) -> list[tuple[str, Node]]:
    if isinstance(root.fields["frames"], list):
        return [(node.text("filename"), node) for node in root.children("frames", "frame")]
    frames = root.child("frames")
    return [
        (name, replace(frames.child(name), what=f"the frame {name!r}")) for name in frames.fields
    ]


def _pivot_keys(node: Node) -> list[Node]:
    return [key for key in node.children("keys", "key") if "pivot" in key]


def _frame(node: Node, texture: Texture, keys: list[Node], index: int) -> AtlasFrame:
    box, is_turned = node.child("frame"), node.flag("rotated")
    x, y, width, height = (box.whole(name) for name in "xywh")
    across, down = (height, width) if is_turned else (width, height)
    if x + across > texture.size.x or y + down > texture.size.y:
        raise ValueError(f"{node.what} is outside its image; export the two together")
    trimmed = float2(width, height)
    size = node.child("sourceSize").pair("w", "h") if "sourceSize" in node else trimmed
    pivot = node.child("pivot" if "pivot" in node else "anchor").pair("x", "y", 0.5)
    for key in keys:  # Each holds from its frame on.
        if key.whole("frame") <= index and size.x > 0 and size.y > 0:
            pivot = (key.child("bounds").pair("x", "y") + key.child("pivot").pair("x", "y")) / size
    offset = node.child("spriteSourceSize").pair("x", "y")
    return AtlasFrame(texture, size, pivot, float2(x, y), offset, trimmed, is_turned)


def _clips(root: Node, frames: list[Node], names: dict[str, int]) -> dict[str, SpriteClip]:
    meta, last = root.child("meta"), len(frames) - 1
    steps = [
        ClipStep(index, node.whole("duration", USUAL_DURATION, least=1) / 1000, [])
        for index, node in enumerate(frames)
    ]
    for layer in meta.children("layers", "layer"):
        for cel in layer.children("cels", "cel"):
            if cel.text("data", ""):
                steps[cel.whole("frame", most=last)].events.append(cel.text("data"))
    clips = {"all": SpriteClip(steps, True)}
    for tag in meta.children("frameTags", "tag"):
        first = tag.whole("from", most=last)
        clips[tag.text("name")] = _tagged(
            tag, steps[first : tag.whole("to", None, first, last) + 1]
        )
    animations = root.child("animations")
    for name, listed in animations.fields.items():
        if not (isinstance(listed, list) and listed and all(str(each) in names for each in listed)):
            raise animations.wrong(name, "a list of its frames' names")
        clips[name] = SpriteClip([steps[names[str(each)]] for each in listed], True)
    return clips


def _tagged(tag: Node, steps: list[ClipStep]) -> SpriteClip:
    """Spell out a tag's passes. Each way of a ping-pong is one, and its ends are not repeated."""
    direction = tag.choice("direction", DIRECTIONS, "forward")
    repeats = tag.whole("repeat", 0, most=MOST_REPEATS)
    steps = steps[::-1] if direction.endswith("reverse") else steps
    if not direction.startswith("pingpong"):
        return SpriteClip(steps * (repeats or 1), not repeats)
    cycle = steps + steps[-2:0:-1]
    count = 1 + repeats * (len(steps) - 1) if repeats else len(cycle)
    return SpriteClip([cycle[index % len(cycle)] for index in range(count)], not repeats)
