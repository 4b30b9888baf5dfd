"""Where the compiler finds the engine's code. Each value is "module:name" under `engine`."""

from tidemill.engine.core.primitives.marks import Traits

# Hooks that go by their own names, by module.
_OWN_NAMES = {
    "audio.custom_effects": "Samples make_effect",
    "audio.processors": "add_audio_function clear_audio_functions",
    "background.jobs": "drop_jobs is_job_done job_result tend_job worker",
    "content.models": "Model",
    "core.containers.sequences": "Items",
    "core.containers.text": "code_at",
    "core.failure": "begin_failure note_frame fail_assertion fail_interrupted fail_too_deep "
    "fail_unbound fail_unset fail_changed_type fail_unpacking fail_argument_count "
    "fail_tuple_index fail_enum_value fail_enum_name",
    "core.memory.cell_header": "Header",
    "core.memory.cells": "allocate touch touch_item is_instance",
    "core.memory.sweeping": "sweep_scratch",
    "core.primitives.errors": "Kept",
    "core.primitives.raw": "zeroed",
    "core.primitives.reflect": "TypeInfo",
    "debug.breakpoints": "is_stepping show stop",
    "devices.api": "Devices",
    "devices.device_input": "DeviceInput pack_devices repair_devices unpack_devices",
    "devices.device_manager": "enter_entity enter_view open_devices sample_devices view_devices",
    "devices.keyboard": "Button",
    "draw.api.cubemaps": "Cubemap",
    "draw.api.draw": "RenderTarget Window",
    "draw.gpu.bindings": "Region dpdx dpdy fixed_features",
    "draw.images.depth_textures": "DepthTexture",
    "draw.images.fonts": "Font",
    "draw.images.textures": "Texture captured declared",
    "draw.list.modes": "Filter Wrap",
    "draw.shading.rolls": "shader_fraction_bits shader_next_int",
    "draw.shading.vertices": "Pixel frag",
    "files.api": "Directory File",
    "files.json": "Json",
    "files.named_saves": "Storage",
    "grids.grid2": "Grid2",
    "grids.grid3": "Grid3",
    "gui.api": "GUI",
    "gui.layout_api": "GUILayout",
    "library.builtins.arithmetic": "floor_divide modulo power shift_left shift_right",
    "library.builtins.absent": "Nothing fail_none_attribute fail_none_operand",
    "library.builtins.overflow": "fail_by_zero fail_if_no_power fail_overflow fail_truncation "
    "fail_unsigned modular_add modular_lshift modular_mul modular_pow modular_sub power_overflows "
    "residue",
    "library.builtins.ranges": "Range",
    "library.builtins.stored": "StoredFunction StoredGenerator check_keywords "
    "fail_context_manager fail_keyword fail_stored_call other_keywords require_match_code",
    "library.modules.copy": "copy_objects share_objects",
    "library.modules.deques": "Deque",
    "library.modules.random": "Shared",
    "library.modules.typed_dicts": "fail_no_attribute fail_no_key fail_undeclared_key "
    "fail_unsuitable equal_entries",
    "library.regex.patterns": "Pattern",
    "library.text.number_parsing": "fail_not_number",
    "library.text.templates": "format_plainly",
    "math.color": "Color",
    "math.rect": "Rect",
    "math.vectors": "VECTORS float3",
    "net.requests": "ask_to_start_prefab",
    "random": "Random",
    "tide.changes": "note_fields send_changes",
    "tide.files": "flushed",
    "tide.forgetting": "note_local_fields run_forgotten",
    "tide.gui": "store submit",
    "tide.lists": "merge_sort sort_by_field",
    "tide.maps": "changing_entries entries",
    "tide.parallel": "blocks_in can_share_blocks each_patch patches_of read_near run_patches "
    "spare_cells steps_in store_steps",
    "tide.printing": "write_value",
    "tide.queries": "JoinedQuery",
    "tide.text": "char_at valid_char",
    "tide.values": "Outcome zero_of",
    "tide.world": "player_number snap_component_field snap_singleton_field spawn_locally",
    "world.api.access": "World",
    "world.api.actions": "send snap",
    "world.api.builtin": "Destroyed Forgotten Hidden Owner PlayerJoined PlayerLeft Shown Spawned "
    "Time",
    "world.api.command_packing": "refuse_key",
    "world.api.entity": "Entity LocalEntity PlayerID",
    "world.api.prefabs": "LocalPrefabScene PrefabScene announce create reserve",
    "world.api.query": "Query",
    "world.api.transform": "LocalTransform Transform",
    "world.api.waits": "wait",
    "world.schedule.module_state": "module_variables",
    "world.schedule.describe": "add_bundle add_component add_event add_prefab add_routine "
    "add_fused_loop add_selection fuse_systems new_game set_access set_columns set_flag_columns",
    "reload.amending": "forget_prefabs replace_bundle replace_component replace_event",
    "world.schedule.glue": "blame block_of lend_copy seed_rolls singletons_of world_of",
    "world.schedule.flags": "scan_strip",
    "world.schedule.lane_batches": "rows_in_lanes",
    "referee.judging": "open_referee",
    "world.schedule.tasks": "LocalTasks Task Tasks begin_task resume_tasks running_task suspend",
    "world.storage.game_info": "GameInfo",
    "world.storage.gathering": "gather gather_existence pack",
    "world.storage.runner": "runner",
    "world.storage.table": "Table",
}

# Every engine symbol that the compiler calls or recognises. It names no other.
_MESH_STAGES = ("meshes", "surfaces", "casters", "screens")
HOOKS = {
    # Classes.
    "str": "core.containers.text:Text",
    "list": "core.containers.lists:List",  # Has `with_room(count)`, a class method, and `copy()`.
    "dict": "core.containers.dicts:Dict",
    "set": "core.containers.sets:Set",
    "frozenset": "core.containers.sets:FrozenSet",
    # `tuple[T, ...]`, made from any iterable.
    "sequence": "core.containers.frozen_lists:FrozenList",
    "ndarray": "library.modules.ndarray:NumberTable",
    "slice": "core.containers.slices:Slice",  # (start, stop, step), each `int | None`.
    # Formatted text. The builder is a record whose zero bytes are empty.
    "builder": "core.containers.text_builder:TextBuilder",  # Has `write(text)` and `finish()`.
    "write_str": "library.text.printing:write_str",  # (builder, value)
    "write_repr": "library.text.printing:write_repr",  # (builder, value)
    "parse_spec": "library.text.format_spec:parse_spec",  # (text). CPython runs it on a constant.
    "write_formatted": "library.text.formatting:write_formatted",  # (builder, value, parsed spec)
    # Calls of types, where the argument is not a number.
    "str_of": "library.text.printing:str_of",  # (value)
    "ascii_of": "library.text.printing:ascii_of",  # (value)
    "int_of": "library.text.number_parsing:int_of",  # (value, base=10)
    "float32_of": "library.text.number_parsing:float32_of",  # (value)
    "float_of": "library.text.number_parsing:float_of",  # (value)
    # Tuples of one length, and dataclasses of one class, that have no method of their own.
    "equal_parts": "library.builtins.comparing:equal_parts",  # (a, b)
    "ordered_parts": "library.builtins.comparing:ordered_parts",  # (a, b, or_equal)
    "flags_in": "library.builtins.flags:flags_in",  # (combination), which is looped over.
    "name_flags": "library.builtins.flags:name_flags",  # (combination)
    # (iterable, item), without a `__contains__`.
    "contains": "library.builtins.comparing:contains",
    "deep_copy": "library.modules.copy:deepcopy",  # (value)
    # Loops over what has a `__next__`, and over a union of iterables.
    "items_by_next": "library.builtins.iterating:items_by_next",
    "items_by_index": "library.builtins.iterating:items_by_index",  # For a `__getitem__` alone.
    "items_of_either": "library.builtins.iterating:items_of_either",
    # Arguments for the stand-ins that ask for them. See `packing.py`.
    "spread": "library.builtins.packed_arguments:spread",  # (iterable)
    "keyword": "library.builtins.packed_arguments:Keyword",  # (name, value)
    # Cells, and the thread.
    "array": "core.memory.cells:Array",
    "allocate_native": "core.memory.buffer:allocate_native",
    "error": "core.primitives.errors:BaseError",
    "context": "core.primitives.context:Context",
    # Those whose own names would clash or say too little.
    "hash_table": "core.containers.hash_table:Table",
    **{
        f"{module}_{stage}": f"draw.gpu.{module}:{stage}"
        for module in ("quads", "copies", *_MESH_STAGES)
        for stage in ("vertex", "fragment")
    },
    **{f"{module}_inputs": f"draw.gpu.{module}:inputs" for module in _MESH_STAGES},
    "enter_row": "world.schedule.glue:enter_entity",
    "tide_samples": "tide.audio:Samples",
    "texture_of": "draw.images.textures:Texture.of",
    "claim_entry": "tide.maps:claim",
    "find_entry": "tide.maps:find",
    **{name: f"{module}:{name}" for module, names in _OWN_NAMES.items() for name in names.split()},
}
# Each hook's `symbol` in a build, and the reverse. They recognise one without importing it.
SYMBOLS = {hook: f"tidemill.engine.{path.replace(':', '.')}" for hook, path in HOOKS.items()}
HOOK_OF = {symbol: hook for hook, symbol in SYMBOLS.items()}

_SINGLE = (
    "animation audio cameras content draw effects frame input kit net.client random terminal tide"
).split()
# Traits of everything that is declared in a module, or anywhere in a package.
MODULE_TRAITS = {
    "math": Traits(constant=True, single=True),
    "math.elementary": Traits(speculable=True),
    "tide.mathematics": Traits(constant=True),
    **dict.fromkeys(_SINGLE, Traits(single=True)),
    "devices": Traits(of_devices=True, single=True),
    **dict.fromkeys(("gui", "menus"), Traits(of_gui=True, single=True)),
    "draw.gpu.bindings": Traits(on_gpu=True),
    **{f"tide.{name}": Traits(only_result=True) for name in ("text", "lists", "maps")},
    "math.functions": Traits(only_result=True),
    **{
        f"core.memory.{name}": Traits(unsafe=True)
        for name in ("cell_header", "cells", "buffer", "scratch", "marking", "sweeping")
    },
    **{
        f"core.primitives.{name}": Traits(unsafe=True)
        for name in ("raw", "simd", "instructions", "reflect", "context")
    },
}


def _named_alike(owner: str, module: str, names: str) -> dict[str, str]:
    """List stand-ins that have the names of what they stand in for."""
    return {f"{owner}.{name}": f"{module}:{name}" for name in names.split()}


# Python's own functions and classes, by their public dotted names. A method of `int`, `float`,
# `str` or `tuple` is listed as "int.bit_length", and takes its receiver first. The checker itself
# knows `len`, `isinstance`, `super`, `type`, `cast`, the number types, `tuple` and `typing`.
STAND_INS = {
    "builtins.str": HOOKS["str"],
    "builtins.list": HOOKS["list"],
    "builtins.dict": HOOKS["dict"],
    "builtins.set": HOOKS["set"],
    "builtins.frozenset": HOOKS["frozenset"],
    "builtins.slice": HOOKS["slice"],
    "builtins.range": "library.builtins.ranges:Range",
    "builtins.print": "library.text.printing:print_values",
    "builtins.repr": "library.text.printing:repr_of",
    "builtins.ascii": HOOKS["ascii_of"],
    "builtins.format": "library.text.formatting:format_value",
    "builtins.hash": "core.containers.equality:hash_of",
    "builtins.chr": "core.containers.text:from_code",
    "builtins.ord": "core.containers.text:code_of_character",
    "builtins.abs": "library.builtins.scalars:absolute",
    "builtins.round": "library.builtins.scalars:rounded",
    "builtins.divmod": "library.builtins.scalars:divide_with_remainder",
    "builtins.pow": "library.builtins.scalars:raised",
    "builtins.hex": "library.builtins.scalars:hexadecimal",
    "builtins.oct": "library.builtins.scalars:octal",
    "builtins.bin": "library.builtins.scalars:binary",
    "builtins.iter": "library.builtins.iterating:iterator_of",
    "builtins.next": "library.builtins.iterating:next_item",
    "builtins.enumerate": "library.builtins.iterating:enumerated",
    "builtins.reversed": "library.builtins.iterating:reversed_items",
    "builtins.zip": "library.builtins.iterating:zipped",
    "builtins.map": "library.builtins.iterating:mapped",
    "builtins.filter": "library.builtins.iterating:filtered",
    "builtins.min": "library.builtins.reducing:smallest",
    "builtins.max": "library.builtins.reducing:largest",
    "builtins.sum": "library.builtins.reducing:total",
    "builtins.any": "library.builtins.reducing:any_item",
    "builtins.all": "library.builtins.reducing:all_items",
    "builtins.sorted": "library.builtins.reducing:sorted_items",
    "tuple.count": "library.builtins.reducing:tuple_count",
    "tuple.index": "library.builtins.reducing:tuple_index",
    "float.is_integer": "library.builtins.scalars:is_integer",
    **_named_alike("int", "library.builtins.scalars", "bit_length bit_count is_integer"),
    "str.format": "library.text.templates:format_template",
    "str.format_map": "library.text.templates:format_map",
    "str.__mod__": "library.text.templates:interpolate",
    **_named_alike(
        "str",
        "library.text.searching",
        "find rfind index rindex count startswith endswith removeprefix removesuffix replace "
        "partition rpartition",
    ),
    **_named_alike(
        "str",
        "library.text.splitting",
        "split rsplit splitlines join strip lstrip rstrip ljust rjust center zfill expandtabs",
    ),
    **_named_alike(
        "str",
        "library.text.letter_case",
        "lower upper casefold title capitalize swapcase isascii isalpha isdecimal isdigit "
        "isnumeric isalnum isspace isprintable islower isupper istitle",
    ),
    "collections.deque": "library.modules.deques:Deque",
    "collections.defaultdict": "library.modules.counters:DefaultDict",
    "collections.OrderedDict": "library.modules.ordered_dict:OrderedDict",
    "builtins.bytearray": "library.builtins.byte_arrays:ByteArray",
    "builtins.bytes": "library.builtins.byte_strings:ByteString",
    "str.encode": "library.builtins.byte_strings:encode",
    **_named_alike("int", "library.builtins.byte_strings", "to_bytes from_bytes"),
    **_named_alike("str", "library.text.translating", "translate maketrans"),
    "string.capwords": "library.text.translating:capwords",
    "operator.abs": "library.builtins.scalars:absolute",
    **_named_alike("sys", "library.text.streams", "stdout stderr"),
    **_named_alike("re", "library.regex.patterns", "Pattern Match escape"),
    **_named_alike("queue", "library.modules.queue", "Queue LifoQueue PriorityQueue Empty Full"),
    "random.Random": "library.modules.random:Twister",
    "numpy.ndarray": HOOKS["ndarray"],
    "collections.Counter": "library.modules.counters:Counter",
    **_named_alike("copy", "library.modules.copy", "copy deepcopy"),
    **_named_alike(
        "heapq",
        "library.modules.heapq",
        "heappush heappop heapreplace heappushpop heapify nsmallest nlargest",
    ),
    **_named_alike(
        "bisect", "library.modules.heapq", "bisect_left bisect_right insort_left insort_right"
    ),
    "itertools.count": "library.modules.itertools:Count",
    "itertools.cycle": "library.modules.itertools:Cycle",
    "itertools.repeat": "library.modules.itertools:Repeat",
    "chain.from_iterable": "library.modules.itertools:flatten",
    **_named_alike(
        "itertools",
        "library.modules.itertools",
        "product combinations permutations chain pairwise accumulate islice takewhile dropwhile "
        "groupby zip_longest combinations_with_replacement filterfalse compress starmap",
    ),
    **_named_alike(
        "operator",
        "library.modules.operator",
        "add sub mul truediv floordiv mod and_ or_ xor neg not_ eq ne lt le gt ge "
        "pow lshift rshift concat contains getitem invert truth",
    ),
    **_named_alike(
        "colorsys", "library.modules.colorsys", "hsv_to_rgb rgb_to_hsv hls_to_rgb rgb_to_hls"
    ),
    **_named_alike(
        "statistics",
        "library.modules.statistics",
        "fmean median median_low median_high mode multimode variance pvariance stdev pstdev",
    ),
    "statistics.mean": "library.modules.statistics:fmean",
    **_named_alike("functools", "library.modules.functools", "partial cmp_to_key"),
    "contextlib.suppress": "library.modules.contextlib:suppress",
    "functools.reduce": "library.modules.itertools:reduce",
    "math.pow": "library.modules.real_math:power",
    **_named_alike(
        "math",
        "library.modules.real_math",
        "floor ceil trunc sqrt cbrt fabs copysign fmod remainder modf ldexp frexp isnan isinf "
        "isfinite isclose radians degrees sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 "
        "expm1 log log2 log10 log1p hypot dist fsum",
    ),
    **_named_alike(
        "math", "library.modules.integer_math", "gcd lcm isqrt factorial perm comb prod"
    ),
}
# What an author calls each stand-in, by its symbol.
PUBLIC_NAMES = {
    f"tidemill.engine.{path.replace(':', '.')}": name.partition(".")[2]
    for name, path in reversed(STAND_INS.items())
}
# Engine classes that authors know only by the name of their one instance.
SINGLE_INSTANCES = {"Window": "Draw", "Display": "Screen", "FrameClock": "Frame"}
SINGLE_INSTANCES |= {"MouseCursor": "Cursor", "MachinePlayers": "LocalPlayers"}
SINGLE_INSTANCES |= {"OnScreenControls": "TouchControls"}

# Functions that the checker turns into calls of a method of the same name. See `forwarded.py`.
RANDOM_FUNCTIONS = tuple(
    _named_alike(
        "random",
        "",
        "random uniform triangular gauss normalvariate lognormvariate expovariate getrandbits "
        "randrange randint choice choices sample shuffle",
    )
)
REGEX_FUNCTIONS = tuple(
    _named_alike("re", "", "compile search match fullmatch finditer findall split sub subn")
)
