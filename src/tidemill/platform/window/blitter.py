"""Showing the CPU rasteriser's pictures in a window."""

import ctypes
from typing import Any

from tidemill.platform.detection import may_have_gpu
from tidemill.platform.sdl import last_error, sdl2
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.problems import Problem


class Blitter:
    """The `WindowRenderer` that rasterises straight into one of SDL's textures."""

    def __init__(self, machine: Machine, window: Any) -> None:
        self.machine = machine
        self.synced = may_have_gpu()
        if not self.synced:
            # Emulated OpenGL would take longer to show a picture than we take to draw it.
            sdl2.SDL_SetHint(sdl2.SDL_HINT_FRAMEBUFFER_ACCELERATION, b"0")
            self._sdl = sdl2.SDL_CreateRenderer(window, -1, sdl2.SDL_RENDERER_SOFTWARE)
            if not self._sdl or not sdl2.SDL_GetWindowSurface(window):
                sdl2.SDL_ResetHint(sdl2.SDL_HINT_FRAMEBUFFER_ACCELERATION)  # Wayland needs it.
                self.synced = True
        if self.synced:
            self._sdl = sdl2.SDL_CreateRenderer(window, -1, sdl2.SDL_RENDERER_PRESENTVSYNC)
        if not self._sdl:
            raise Problem(f"cannot draw in the window: {last_error()}")
        self._texture: Any = None
        self._size = (0, 0)

    def rasterise(self, address: int, pitch: int, bgra: bool = False) -> None:
        self.machine.canvas.rasterise(address, pitch, bgra)

    def draw_targets(self) -> None:
        self.machine.canvas.draw_targets()

    def present(self, window_size: tuple[int, int], corner: tuple[int, int]) -> bool:
        size = self.machine.viewport[:2]
        if size != self._size:
            self._resize(size)
        pixels, pitch = ctypes.c_void_p(), ctypes.c_int()
        if sdl2.SDL_LockTexture(self._texture, None, ctypes.byref(pixels), ctypes.byref(pitch)):
            self.forget_texture()
            return False
        self.rasterise(pixels.value or 0, pitch.value, bgra=True)
        sdl2.SDL_UnlockTexture(self._texture)
        if size != window_size:
            sdl2.SDL_RenderClear(self._sdl)
        sdl2.SDL_RenderCopy(self._sdl, self._texture, None, sdl2.SDL_Rect(*corner, *size))
        sdl2.SDL_RenderPresent(self._sdl)
        return True

    def forget_texture(self) -> None:
        """Drop the texture after the device was lost. The next frame makes a new one."""
        self._size = (0, 0)

    def close(self) -> None:
        sdl2.SDL_DestroyRenderer(self._sdl)

    def _resize(self, size: tuple[int, int]) -> None:
        if self._texture:
            sdl2.SDL_DestroyTexture(self._texture)
        self._size = size
        self._texture = sdl2.SDL_CreateTexture(
            self._sdl, sdl2.SDL_PIXELFORMAT_XRGB8888, sdl2.SDL_TEXTUREACCESS_STREAMING, *size
        )
