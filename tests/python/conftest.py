import os

import numpy as np
import pytest

os.environ["TESSERA_DEVICE"] = os.environ.get("TESSERA_TEST_DEVICE", "cpu")
os.environ["TESSERA_TRANSPORT"] = os.environ.get("TESSERA_TEST_TRANSPORT", "auto")


def pytest_sessionstart():
    from mpi4py import MPI  # noqa: F401

    import tessera

    try:
        tessera.default_context()
    except RuntimeError as error:
        if os.environ["TESSERA_DEVICE"] != "gpu":
            raise
        pytest.exit(f"there is no GPU to test on: {error}", 1)


@pytest.fixture(params=[np.float32, np.float64, np.complex64, np.complex128], ids=lambda t: t.__name__)
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture
def context():
    """All ranks, with tiles that are small enough to give each some."""
    from mpi4py import MPI

    import tessera

    ranks = MPI.COMM_WORLD.size
    rows = 2 if ranks == 4 else 1
    with tessera.Context(MPI.COMM_WORLD, tile=8, grid=(rows, ranks // rows)) as context:
        yield context
