"""Which files may name what another defines."""

import pytest

from tidemill.compiler.frontend.python.segments import Segments
from tidemill.compiler.incremental.source.visibility import Visibility


def sees_speed(text):
    visibility = Visibility({"main.py": text, "rules.py": ""}, Segments())
    return "main.py" in visibility.files_seeing("rules.py", "SPEED")


@pytest.mark.parametrize(
    "text",
    [
        "import rules",
        "from rules import *",
        "from rules import SIZE, \\\n    SPEED",
        "from rules import \\\n    (SIZE,\n    SPEED)",
        "from rules import (\n    SIZE,  # (In metres.)\n    SPEED,\n)",
        "from tidemill import system; from rules import SPEED",
        "# The rest comes from tidemill\nimport rules",
        "# What we import\nfrom rules import (\n    SPEED,\n)",
    ],
)
def test_an_import_is_found_however_it_is_laid_out(text):
    assert sees_speed(text)


def test_a_namesake_is_left_alone():
    assert not sees_speed("from tidemill import *\nfrom rules import SIZE\nSPEED = 1")
