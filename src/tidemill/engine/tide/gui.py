"""Tide's forms of the widgets, which write to a `mut` variable and say whether it changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast, overload

from tidemill.engine.core.primitives.marks import Effect, effect, inline, mark
from tidemill.engine.core.primitives.numbers import int32
from tidemill.engine.core.primitives.raw import Out, Ref, call_site, compiled_only
from tidemill.engine.draw.list.modes import Anchor
from tidemill.engine.gui import api, layout_api
from tidemill.engine.gui.base.update import gui
from tidemill.engine.gui.widgets import fields, scrolling
from tidemill.engine.math.color import Color
from tidemill.engine.math.rect import Rect
from tidemill.engine.math.vectors import float2, float3, float4

T = TypeVar("T")

LARGEST_INT = (1 << 31) - 1


@effect(Effect.DRAW)
@mark(unconditional=True)
class GUI:
    """The members of `GUI` whose signatures differ."""

    @staticmethod
    @inline
    def toggle(rect: Rect, text: str, value: Ref[bool], *, site: int = call_site()) -> bool:
        return _store(value, api.GUI.toggle(rect, text, value.value, site=site))

    @staticmethod
    @inline
    def slider(
        rect: Rect,
        label: str,
        value: Ref[float],
        min: float,
        max: float,
        *,
        site: int = call_site(),
    ) -> bool:
        return _store(value, api.GUI.slider(rect, label, value.value, min, max, site=site))

    @staticmethod
    @inline
    def int_slider(
        rect: Rect, label: str, value: Ref[int32], min: int, max: int, *, site: int = call_site()
    ) -> bool:
        return _store(value, api.GUI.int_slider(rect, label, value.value, min, max, site=site))

    @overload
    @staticmethod
    @inline
    def text_field(rect: Rect, label: str, value: Ref[str], *, site: int = call_site()) -> bool:
        return _store(value, api.GUI.text_field(rect, label, value.value, site=site))

    @overload
    @staticmethod
    @inline
    def text_field(
        rect: Rect, label: str, value: Ref[str], entered: Out[bool], *, site: int = call_site()
    ) -> bool:
        return _submit(value, api.GUI.text_field(rect, label, value.value, site=site), entered)

    @staticmethod
    def text_field(*arguments: Any, **options: Any) -> bool:
        compiled_only()

    @overload
    @staticmethod
    @inline
    def int_field(rect: Rect, label: str, value: Ref[int32], *, site: int = call_site()) -> bool:
        return _store(value, fields.int_field(gui(), site, rect, label, value.value, LARGEST_INT))

    @overload
    @staticmethod
    @inline
    def int_field(
        rect: Rect, label: str, value: Ref[int32], entered: Out[bool], *, site: int = call_site()
    ) -> bool:
        return _submit(
            value, fields.int_field(gui(), site, rect, label, value.value, LARGEST_INT), entered
        )

    @staticmethod
    def int_field(*arguments: Any, **options: Any) -> bool:
        compiled_only()

    @overload
    @staticmethod
    @inline
    def float_field(rect: Rect, label: str, value: Ref[float], *, site: int = call_site()) -> bool:
        return _store(value, api.GUI.float_field(rect, label, value.value, site=site))

    @overload
    @staticmethod
    @inline
    def float_field(
        rect: Rect, label: str, value: Ref[float], entered: Out[bool], *, site: int = call_site()
    ) -> bool:
        return _submit(value, api.GUI.float_field(rect, label, value.value, site=site), entered)

    @staticmethod
    def float_field(*arguments: Any, **options: Any) -> bool:
        compiled_only()

    @staticmethod
    @inline
    def float2_field(
        rect: Rect, label: str, value: Ref[float2], *, site: int = call_site()
    ) -> bool:
        return _store(value, api.GUI.float2_field(rect, label, value.value, site=site))

    @staticmethod
    @inline
    def float3_field(
        rect: Rect, label: str, value: Ref[float3], *, site: int = call_site()
    ) -> bool:
        return _store(value, api.GUI.float3_field(rect, label, value.value, site=site))

    @staticmethod
    @inline
    def float4_field(
        rect: Rect, label: str, value: Ref[float4], *, site: int = call_site()
    ) -> bool:
        return _store(value, api.GUI.float4_field(rect, label, value.value, site=site))

    @staticmethod
    @inline
    def color_field(rect: Rect, label: str, value: Ref[Color], *, site: int = call_site()) -> bool:
        return _store(value, api.GUI.color_field(rect, label, value.value, site=site))

    @staticmethod
    @contextmanager
    def scroll(rect: Rect, offset: Ref[float2], *, site: int = call_site()) -> Iterator[None]:
        scrolled = scrolling.open_scroll(gui(), site, rect, rect.size, offset.value)
        try:
            yield
        finally:
            offset.value = scrolling.close_scroll(gui(), scrolled)


@effect(Effect.DRAW)
@mark(unconditional=True)
class GUILayout:
    """The members of `GUILayout` whose signatures differ."""

    @staticmethod
    @inline
    def toggle(text: str, value: Ref[bool], *, site: int = call_site()) -> bool:
        return _store(value, layout_api.GUILayout.toggle(text, value.value, site=site))

    @staticmethod
    @inline
    def slider(
        label: str, value: Ref[float], min: float, max: float, *, site: int = call_site()
    ) -> bool:
        return _store(value, layout_api.GUILayout.slider(label, value.value, min, max, site=site))

    @staticmethod
    @inline
    def int_slider(
        label: str, value: Ref[int32], min: int, max: int, *, site: int = call_site()
    ) -> bool:
        return _store(
            value, layout_api.GUILayout.int_slider(label, value.value, min, max, site=site)
        )

    @overload
    @staticmethod
    @inline
    def text_field(label: str, value: Ref[str], *, site: int = call_site()) -> bool:
        return _store(value, layout_api.GUILayout.text_field(label, value.value, site=site))

    @overload
    @staticmethod
    @inline
    def text_field(
        label: str, value: Ref[str], entered: Out[bool], *, site: int = call_site()
    ) -> bool:
        return _submit(
            value, layout_api.GUILayout.text_field(label, value.value, site=site), entered
        )

    @staticmethod
    def text_field(*arguments: Any, **options: Any) -> bool:
        compiled_only()

    @overload
    @staticmethod
    @inline
    def int_field(label: str, value: Ref[int32], *, site: int = call_site()) -> bool:
        return _store(value, fields.int_field(gui(), site, None, label, value.value, LARGEST_INT))

    @overload
    @staticmethod
    @inline
    def int_field(
        label: str, value: Ref[int32], entered: Out[bool], *, site: int = call_site()
    ) -> bool:
        return _submit(
            value, fields.int_field(gui(), site, None, label, value.value, LARGEST_INT), entered
        )

    @staticmethod
    def int_field(*arguments: Any, **options: Any) -> bool:
        compiled_only()

    @overload
    @staticmethod
    @inline
    def float_field(label: str, value: Ref[float], *, site: int = call_site()) -> bool:
        return _store(value, layout_api.GUILayout.float_field(label, value.value, site=site))

    @overload
    @staticmethod
    @inline
    def float_field(
        label: str, value: Ref[float], entered: Out[bool], *, site: int = call_site()
    ) -> bool:
        return _submit(
            value, layout_api.GUILayout.float_field(label, value.value, site=site), entered
        )

    @staticmethod
    def float_field(*arguments: Any, **options: Any) -> bool:
        compiled_only()

    @staticmethod
    @inline
    def float2_field(label: str, value: Ref[float2], *, site: int = call_site()) -> bool:
        return _store(value, layout_api.GUILayout.float2_field(label, value.value, site=site))

    @staticmethod
    @inline
    def float3_field(label: str, value: Ref[float3], *, site: int = call_site()) -> bool:
        return _store(value, layout_api.GUILayout.float3_field(label, value.value, site=site))

    @staticmethod
    @inline
    def float4_field(label: str, value: Ref[float4], *, site: int = call_site()) -> bool:
        return _store(value, layout_api.GUILayout.float4_field(label, value.value, site=site))

    @staticmethod
    @inline
    def color_field(label: str, value: Ref[Color], *, site: int = call_site()) -> bool:
        return _store(value, layout_api.GUILayout.color_field(label, value.value, site=site))

    @staticmethod
    @contextmanager
    def scroll(size: float2, offset: Ref[float2], *, site: int = call_site()) -> Iterator[None]:
        scrolled = scrolling.open_scroll(gui(), site, None, size, offset.value)
        try:
            yield
        finally:
            offset.value = scrolling.close_scroll(gui(), scrolled)

    @staticmethod
    @contextmanager
    def modal(anchor: Anchor, open: Ref[bool], *, site: int = call_site()) -> Iterator[None]:
        if open.value:
            with layout_api.GUILayout.modal(anchor, site=site) as modal:
                open.value = not modal.dismissed
                yield


def _store(variable: Ref[T], value: object) -> bool:
    if gui().changed:
        variable.value = cast(T, value)
    return gui().changed


def _submit(variable: Ref[T], value: object, entered: Out[bool]) -> bool:
    entered.value = gui().entered
    return _store(variable, value)
