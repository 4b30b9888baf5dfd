"""Values that follow a target over frames. They are identified like widgets."""

from tidemill.engine.core.primitives.numbers import float32
from tidemill.engine.devices.device_manager import device_manager
from tidemill.engine.gui.base.gui_state import Gui
from tidemill.engine.gui.base.widget_state import WidgetState
from tidemill.engine.math.functions import cmax, exp2, fabs
from tidemill.engine.math.vectors import float4

LOG2_OF_A_HUNDREDTH = -6.643856


def approach(
    value: float4, target: float4, seconds: float32, dt: float32, close: float32
) -> float4:
    """Cover 99% of a gap in `seconds`, and the rest at once when it is under `close`."""
    if not seconds > 0:
        return target
    gap: float4 = (value - target) * exp2(LOG2_OF_A_HUNDREDTH * dt / seconds)
    return target + gap if cmax(fabs(gap)) >= close else target


def animate(gui: Gui, site: int, target: float4, seconds: float32, start: float4) -> float4:
    """Ease towards a target, beginning at `start`."""
    identity = gui.identify(site)
    last = gui.before.widgets.find(identity)
    value = approach(last.first, target, seconds, device_manager().dt, 0.001) if last.id else start
    gui.now.widgets.keep(WidgetState(identity, value, target))
    return value


def tween(gui: Gui, site: int, target: float32, seconds: float32, start: float32) -> float32:
    """Move towards a target at the constant speed that takes `seconds` from rest."""
    identity = gui.identify(site)
    last = gui.before.widgets.find(identity)
    value, speed = (last.first.x, last.first.y) if last.id else (start, 0.0)
    gap = abs(target - value)
    if speed == 0 and seconds > 0:
        speed = gap / seconds
    step = speed * device_manager().dt
    if last.id and seconds > 0 and gap > step * 1.001:
        value += step if target > value else -step
    elif last.id:
        value, speed = target, 0.0
    gui.now.widgets.keep(WidgetState(identity, float4(value, speed, 0, 0), float4(0)))
    return value
