"""The Python in the manual runs. Each page is one program, which checks itself with assertions."""

import doctest
import re
from pathlib import Path

import pytest

import tessera

ROOT = Path(__file__).parents[2]
PROGRAMS = {
    page.name: program
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (program := "".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.S | re.M)))
}


@pytest.mark.parametrize("page", sorted({"README.md", "python.md", *PROGRAMS}))
def test_a_page(page, tmp_path, monkeypatch):
    from mpi4py import MPI

    monkeypatch.chdir(MPI.COMM_WORLD.bcast(tmp_path))
    exec(compile(PROGRAMS[page], page, "exec"), {})


def test_docstrings():
    assert doctest.testmod(tessera) == (0, 2)
    assert [name for name in tessera.__all__ if not getattr(tessera, name).__doc__] == []
