"""The command line, but a window's device is lost once that is 400 pixels wide."""

import sys

from wgpu.backends.wgpu_native import lib

from tidemill.platform import detection
from tidemill.platform.gpu import renderer
from tidemill.runtime.frames.loop import Loop
from tidemill.tools.cli import main

device, run_frame = renderer.find_device(True), Loop.run_frame


def run_losing_frame(loop, seconds):
    if loop.display.viewport().width == 400:
        lib.wgpuDeviceDestroy(device._internal)
    run_frame(loop, seconds)


detection.may_have_gpu = lambda: True
renderer.find_device = lambda software: device
Loop.run_frame = run_losing_frame
sys.exit(main())
