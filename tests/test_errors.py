"""An option is named in a message as its user would write it."""

from contextvars import copy_context

import pytest

from circakit.errors import on_command_line, option


@pytest.mark.parametrize(("value", "flag"), [(False, "--no-normalise"), (True, "--normalise")])
def test_a_switch_is_a_flag_on_the_command_line_and_a_keyword_in_python(value, flag):
    command_line = copy_context()
    command_line.run(on_command_line.set, True)
    assert command_line.run(option, "normalise", value) == flag
    assert option("normalise", value) == f"normalise={value}"
