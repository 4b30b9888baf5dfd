"""Carrying on with the CPU when the GPU cannot be used, or has a fault in the middle of a game."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tidemill.runtime.frames.interfaces import Renderer
from tidemill.runtime.problems import GpuProblem, say

if TYPE_CHECKING:
    from tidemill.platform.gpu.renderer import GpuRenderer
    from tidemill.runtime.frames.machine import Machine


def open_gpu(machine: "Machine", window: int | None, software: bool) -> "GpuRenderer":
    """Raise `GpuProblem` if there is no GPU to use, or wgpu cannot load to look for one."""
    try:
        import_module("wgpu.backends.wgpu_native")
    except (ImportError, OSError, RuntimeError) as error:  # The last is for a missing library.
        reason = str(error).strip().partition("\n")[0]
        raise GpuProblem(f"wgpu cannot load ({reason})") from error
    from tidemill.platform.gpu.renderer import open_renderer

    return open_renderer(machine, window, software)


class Fallback:
    """A GPU renderer that hands over at its first fault. Render targets lose their contents."""

    def __init__(self, gpu: "GpuRenderer", use_cpu: Callable[[], Renderer]) -> None:
        self._gpu = gpu
        self._use_cpu = use_cpu

    def _give_up(self, problem: GpuProblem) -> Renderer:
        say(f"drawing without the GPU: {problem.reason}")
        self._gpu.close()
        return self._use_cpu()

    def rasterise(self, address: int, pitch: int, bgra: bool = False) -> None:
        try:
            self._gpu.rasterise(address, pitch, bgra)
        except GpuProblem as problem:
            self._give_up(problem).rasterise(address, pitch, bgra)

    def draw_targets(self) -> None:
        try:
            self._gpu.draw_targets()
        except GpuProblem as problem:
            self._give_up(problem).draw_targets()

    def present(self, window_size: tuple[int, int], corner: tuple[int, int]) -> bool:
        try:
            return self._gpu.present(window_size, corner)
        except GpuProblem as problem:
            self._give_up(problem)
            return False

    def keep_targets(self) -> dict[int, Any]:
        return self._gpu.keep_targets()

    def take_targets(self, kept: dict[int, Any]) -> None:
        self._gpu.take_targets(kept)

    def close(self) -> None:
        self._gpu.close()
