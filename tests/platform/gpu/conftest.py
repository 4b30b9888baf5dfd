import pytest

import tidemill
from tidemill.platform.gpu.fallback import open_gpu
from tidemill.runtime.frames.interfaces import Viewport
from tidemill.runtime.frames.machine import Machine
from tidemill.runtime.problems import Problem
from tidemill.runtime.services.files import DataFolder

VIEWPORT = Viewport.scaled((320, 240))


@pytest.fixture(scope="session")
def device():
    from tidemill.platform.gpu.devices import find_device

    try:
        return find_device(True)
    except Problem:
        pytest.skip("there is no GPU, and no software one such as Mesa's lavapipe")


@pytest.fixture
def launch(device, tmp_path):
    machines = []

    def start(path, viewport=VIEWPORT):
        machines.append(machine := Machine(tidemill.load(path), viewport, threads=1))
        DataFolder(tmp_path).attach(machine.thread)
        gpu = open_gpu(machine, None, software=True)
        machine.closing.callback(gpu.close)
        machine.play_alone()
        return machine, gpu

    yield start
    for machine in machines:
        machine.close()
