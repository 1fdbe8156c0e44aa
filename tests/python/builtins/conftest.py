import pytest


@pytest.fixture(params=["device", "emulation"])
def run(request):
    """Launches a kernel, in each of the two ways."""
    if request.param == "emulation":
        return lambda kernel, *arguments, **launch: kernel.emulate(*arguments, **launch)
    return lambda kernel, *arguments, **launch: kernel(*arguments, **launch)
