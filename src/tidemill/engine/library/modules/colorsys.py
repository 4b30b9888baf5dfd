"""`colorsys`: colours by hue, with every component from 0 to 1."""

Triple = tuple[float, float, float]


def _hue(r: float, g: float, b: float, top: float, spread: float) -> float:
    if r == top:
        sixths = (g - b) / spread
    elif g == top:
        sixths = 2 + (b - r) / spread
    else:
        sixths = 4 + (r - g) / spread
    return sixths / 6 % 1.0


def _of_hue(hue: float, low: float, high: float) -> Triple:
    """Give the colour of a hue whose components run from `low` to `high`."""
    sixths = hue % 1.0 * 6

    def component(peak: float) -> float:
        distance = abs((sixths - peak + 3) % 6.0 - 3)
        return high if distance <= 1 else low + (high - low) * max(2 - distance, 0)

    return component(0), component(2), component(4)


def rgb_to_hsv(r: float, g: float, b: float) -> Triple:
    top = max(r, g, b)
    spread = top - min(r, g, b)
    return (_hue(r, g, b, top, spread), spread / top, top) if spread else (0.0, 0.0, top)


def hsv_to_rgb(h: float, s: float, v: float) -> Triple:
    return _of_hue(h, v * (1 - s), v)


def rgb_to_hls(r: float, g: float, b: float) -> Triple:
    top, bottom = max(r, g, b), min(r, g, b)
    spread, both = top - bottom, top + bottom
    if not spread:
        return 0.0, both / 2, 0.0
    return _hue(r, g, b, top, spread), both / 2, spread / min(both, 2 - both)


def hls_to_rgb(h: float, l: float, s: float) -> Triple:  # noqa: E741
    reach = s * min(l, 1 - l)
    return _of_hue(h, l - reach, l + reach)
