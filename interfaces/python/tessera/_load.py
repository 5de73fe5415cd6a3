"""Loads the compiled module, and names the package of a library that the system lacks."""

import importlib
import re

_PACKAGES = {
    "libmpi": "libopenmpi-dev and openmpi-bin",
    "libhwloc": "libhwloc-dev",
    "libopenblas": "libopenblas-dev",
    "liblapacke": "liblapacke-dev",
    "libfmt": "libfmt-dev",
    "libz": "zlib1g",
    "libnccl": "NVIDIA's libnccl2",
    "libcu": "NVIDIA's cuda-toolkit",
}

try:
    importlib.import_module("._core", __package__)
except ImportError as error:
    missing = re.match(r"(lib\S+): cannot open shared object file", str(error))
    package = missing and next(
        (name for stem, name in _PACKAGES.items() if missing[1].startswith(stem)), None
    )
    if not missing or not package:
        raise
    raise ImportError(
        f"Tessera needs {missing[1]}, which is not installed. On Debian and Ubuntu, install {package}."
    ) from None
