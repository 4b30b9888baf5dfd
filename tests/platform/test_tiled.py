"""Reading Tiled's maps."""

import base64
import json
import re
import struct
import sys
import zlib

import pytest

from tidemill import AssetError, TileMap, float2, int2, load_bytes, load_text

FLIPPED = 1 << 31
TILES = [1, 2, 0, 5, 6 | FLIPPED, 4]
SHEET = 'tilewidth="16" tileheight="8" tilecount="4" columns="2"'
TMX = f"""<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" tiledversion="1.11.0" orientation="orthogonal" renderorder="right-down"
 width="3" height="2" tilewidth="16" tileheight="8" infinite="0" nextlayerid="4" nextobjectid="3">
 <properties><property name="title" value="Forêt"/></properties>
 <tileset firstgid="1" name="land" {SHEET}/>
 <tileset firstgid="5" source="props.tsx"/>
 <group id="3" name="all" offsetx="16" offsety="0">
  <layer id="1" name="ground" width="3" height="2"><data encoding="base64" compression="zlib">
   {base64.b64encode(zlib.compress(struct.pack("<6I", *TILES))).decode()}
  </data></layer>
  <objectgroup id="2" name="things">
   <object id="1" name="box" type="Chest" gid="5" x="16" y="16" width="16" height="8">
    <properties>
     <property name="gold" type="int" value="30"/><property name="locked" type="bool" value="true"/>
    </properties>
   </object>
   <object id="2" x="0" y="8"><polyline points="0,0 32,-8"/></object>
  </objectgroup>
 </group>
</map>
"""


def tmj(**changes):
    shown = {"x": 0, "y": 0, "opacity": 1, "visible": True}
    layer = {"id": 1, "type": "tilelayer", "name": "ground", "width": 3, "height": 2, **shown}
    level = {"version": "1.10", "orientation": "orthogonal", "renderorder": "right-down"}
    level |= {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 8, "nextobjectid": 1}
    return json.dumps(level | {"tilesets": [], "layers": [layer | {"data": TILES}]} | changes)


def chunk(x, y):
    return {"x": x, "y": y, "width": 3, "height": 2, "data": TILES}


def infinite(*chunks):
    [layer] = json.loads(tmj())["layers"]
    del layer["data"]
    return tmj(infinite=True, layers=[layer | {"chunks": chunks}])


def cells(grid):
    return [grid[x, y] for y in range(grid.height) for x in range(grid.width)]


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_tmx_map_gives_its_layers_objects_and_properties(tmp_path, mark, newline):
    (tmp_path / "props.tsx").write_text(f'{mark}<tileset name="props" {SHEET}/>', "utf-8")
    (tmp_path / "a.tmx").write_text(mark + TMX, "utf-8", newline=newline)
    level = TileMap.load(tmp_path / "a.tmx")
    assert (level.width, level.height, level.layers) == (3, 2, ["ground"])
    assert level.properties == {"title": "Forêt"}
    assert cells(level.layer("ground")) == TILES
    assert cells(level.layer("ground", "land")) == [1, 2, 0, 0, 0, 4]
    assert cells(level.layer("ground", "props")) == [0, 0, 0, 1, 2 | FLIPPED, 0]
    chest, line = level.objects
    assert (chest.name, chest.kind, chest.layer, chest.tile) == ("box", "Chest", "things", 5)
    assert (chest.position, chest.center) == (float2(2, 1), float2(2.5, 1.5))
    assert (chest.number("gold"), chest.number("none", 2), chest.flag("locked")) == (30, 2, True)
    assert line.points == [float2(1, 1), float2(3, 0)]


def load_tmx(folder, text):
    (folder / "props.tsx").write_text(f'<tileset name="props" {SHEET}/>', "utf-8")
    (folder / "a.tmx").write_text(text, "utf-8")
    return TileMap.load(folder / "a.tmx")


def test_an_infinite_map_is_as_large_as_its_chunks(tmp_path):
    (tmp_path / "a.tmj").write_text(infinite(chunk(-3, -1), chunk(1, 0)))
    level = TileMap.load(tmp_path / "a.tmj")
    assert (level.origin, level.width, level.height) == (int2(-3, -1), 7, 3)
    top, bottom, gap = TILES[:3], TILES[3:], [0] * 4
    assert cells(level.layer("ground")) == top + gap + bottom + [0] + top + gap + bottom


def test_an_infinite_maps_objects_keep_their_places_among_its_tiles(tmp_path):
    chunked = '<data encoding="csv"><chunk x="-2" y="1" width="2" height="1">3,4</chunk></data>'
    text = re.sub("(?s)<data.*</data>", chunked, TMX).replace('infinite="0"', 'infinite="1"')
    level = load_tmx(tmp_path, text)
    assert (cells(level.layer("ground")), level.objects[0].position) == ([3, 4], float2(4, 0))


def test_an_isometric_maps_objects_are_in_tiles_too(tmp_path):
    level = load_tmx(tmp_path, TMX.replace("orthogonal", "isometric").replace('offsetx="16"', ""))
    assert level.objects[1].points == [float2(0, 1), float2(4, 0)]


def test_zstandard_names_the_package_that_it_needs(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "zstd", None)
    with pytest.raises(AssetError, match="pip install zstd"):
        load_tmx(tmp_path, TMX.replace("zlib", "zstd"))


def test_a_missing_layer_names_those_that_exist(tmp_path):
    (tmp_path / "a.tmj").write_text(tmj())
    level = TileMap.load(tmp_path / "a.tmj")
    assert cells(level.layer("ground")) == TILES
    with pytest.raises(ValueError, match=r"no tile layer 'walls'; it has \['ground'\]"):
        level.layer("walls")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        ("{}", "no `layers`"),
        (tmj()[:-9], "line 1"),
        (TMX[:300], "line 5"),
        (TMX, "needs .*props.tsx"),
        (infinite(chunk(0, 0), chunk(5000, 0)), "5003 by 2 tiles"),
        (infinite(chunk(0, 0) | {"height": 3}), "wrong number of tiles"),
        (tmj(width=10**6), "1 to 4096"),
        (tmj(width=4), "not 4 by 2"),
        ("[" * 100_000, "not a map"),
        (tmj().replace('"x": 0', '"x": null'), "`x` of the layer 'ground' is None"),
        ("<tileset/>", "not a map"),
        (tmj(tilewidth="wide"), "`tilewidth` of the map is 'wide'"),
        (tmj(orientation="round"), "one of orthogonal"),
        (tmj().replace("[1, 2,", "[1.5, 2,"), "tiles of the layer 'ground' are damaged"),
        (tmj().replace('"opacity": 1', '"tintcolor": "red"'), "layer 'ground' is 'red'"),
    ],
    ids=range(16),
)
def test_a_map_that_cannot_be_used_says_why(tmp_path, text, reason):
    (tmp_path / "a.tmj").write_text(text, "utf-8")
    with pytest.raises(AssetError, match=f"a.tmj.*{reason}"):
        TileMap.load(tmp_path / "a.tmj")


def test_text_reads_the_same_however_it_was_saved(tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffé\r\nb\n".encode())
    assert load_text(tmp_path / "a.txt") == "é\nb\n"
    (tmp_path / "b.txt").write_bytes(b"a\n\xe9")
    assert load_bytes(tmp_path / "b.txt") == [97, 10, 233]
    with pytest.raises(AssetError, match="line 2 is not UTF-8"):
        load_text(tmp_path / "b.txt")
