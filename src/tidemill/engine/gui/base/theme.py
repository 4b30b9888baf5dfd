"""How widgets look."""

from dataclasses import dataclass

from tidemill.engine.core.primitives.marks import struct
from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.draw.images.fonts import Font
from tidemill.engine.math.color import Color


@struct
@dataclass(unsafe_hash=True)
class GUITheme:
    """Colours and sizes. A field left out takes its default here, not the enclosing theme's."""

    text: Color = Color(0.92, 0.92, 0.94)
    panel: Color = Color(0.11, 0.11, 0.13, 0.94)
    control: Color = Color(0.24, 0.25, 0.28)
    hot: Color = Color(0.32, 0.33, 0.38)
    pressed: Color = Color(0.17, 0.18, 0.21)
    field: Color = Color(0.06, 0.06, 0.08)
    field_hot: Color = Color(0.1, 0.1, 0.13)
    accent: Color = Color(0.3, 0.6, 1)
    radius: float32 = 0.0
    text_size: float32 = 16.0
    padding: float32 = 12.0
    spacing: float32 = 5.0
    border: Color = Color(1, 1, 1, 0.12)
    border_width: float32 = 0.0
    shadow: Color = Color(0, 0, 0, 0.4)
    shadow_size: float32 = 16.0
    shading: float32 = 0.0  # Darkens a widget's bottom: 0 is flat and 1 is black.
    transition: float32 = 0.1  # Seconds for a colour to fade.
    font: Font = Font.REGULAR


LARGEST = 100_000.0  # Pixels.


def within(value: float32, lowest: float32, highest: float32) -> float32:
    """Clamp a number. NaN gives `lowest`, as does a range that is backwards."""
    value = highest if value > highest else value
    return value if value > lowest else lowest


def length_of(value: float32) -> float32:
    """Make a number fit to be a size: 0 if it is negative or not finite."""
    return within(value, 0, LARGEST) if value - value == 0 else 0.0


def sound_theme(theme: GUITheme) -> GUITheme:
    """Bring a theme's numbers within their ranges."""
    theme.radius = within(theme.radius, 0, LARGEST)
    theme.text_size = within(theme.text_size, 1, 512)
    theme.padding = within(theme.padding, 0, 512)
    theme.spacing = within(theme.spacing, 0, 512)
    theme.border_width = within(theme.border_width, 0, 512)
    theme.shadow_size = within(theme.shadow_size, 0, 512)
    theme.shading = within(theme.shading, 0, 1)
    theme.transition = within(theme.transition, 0, 60)
    return theme
