"""Compiles and runs the code in README.md and docs/, and looks up the names and links in their text."""

import functools
import json
import lzma
import os
import re
import shlex
import struct
import subprocess
import sys
import unittest
from pathlib import Path

from jobs import BIN, MPIEXEC, JobTest, on_ranks
from pages import ROOT, Block, Page, manual

HERE = Path(__file__).resolve().parent
PAGES = manual()
BLOCKS = [block for page in PAGES for block in page.blocks]
CPP = ["-std=c++20", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]
COMMAND = re.compile(r"(?:^|\s)(tessera|tessera-bench|tessera-sweep)(?=\s|$)(.*)")

# MAGMA's and MPI's, which the manual may mention although the sources do not.
FOREIGN_NAME = re.compile(r"magma\w*|d[a-z]+_(gpu|nopiv)|MPI_\w+")

os.environ.update(TESSERA_DEVICE="cpu")


def code_in(language: str) -> list[Block]:
    return [block for block in BLOCKS if block.language == language and "quoted from" not in block.note]


def as_functions(blocks: list[Block], variables: str) -> str:
    """Each fragment becomes a function. Its includes and its static functions stay outside."""
    parts = [f'#include "{variables}"']
    for number, block in enumerate(blocks):
        head = re.match(r"(?:#include.*\n|\n|static (?s:.*?)\n}\n)*", block.code).group()
        body = Block(block.page, block.line + head.count("\n"), "", "", block.code.removeprefix(head))
        parts.append(f'#line {block.line} "{block.page}"\n{head}')
        parts.append(f"void fragment_{number}(void) {{\n{body.located()}}}")
    return "\n".join(parts) + "\n"


def mistaken(text: str) -> Page:
    return Page(ROOT / "docs" / "mistaken.md", text)


class Code(JobTest):
    def compile(self, language: str, name: str, source: str, *flags: str, code: int = 0) -> str:
        compiler = os.environ.get(f"TESSERA_COMPILE_{language}")
        if compiler is None:
            self.skipTest(f"this build has no {language}")
        path = self.folder() / name
        path.write_text(source)
        output = ["-c", "-o", f"{path}.o"]
        return self.finish([*shlex.split(compiler), f"-I{HERE}", *flags, str(path), *output], code).err

    def compile_cpp(self, blocks: list[Block], code: int = 0) -> str:
        source = as_functions(blocks, "variables.hpp")
        return self.compile("CXX", "all.cpp", source, *CPP, "-fsyntax-only", code=code)

    def compile_c(self, blocks: list[Block], code: int = 0) -> str:
        source = as_functions(blocks, "variables.h")
        return self.compile("C", "all.c", source, "-std=c99", "-pedantic-errors", code=code)

    def test_cpp_compiles(self) -> None:
        blocks = [b for b in code_in("cpp") if b.page.name != "recipes.md" and "__device__" not in b.code]
        self.assertGreater(len(blocks), 20)
        self.compile_cpp(blocks)

    def test_cuda_compiles(self) -> None:
        blocks = [block for block in code_in("cpp") if "__device__" in block.code]
        self.assertTrue(blocks)
        source = as_functions(blocks, "variables.hpp")
        self.compile("CUDA", "all.cu", source, *CPP, "--extended-lambda", "-arch=compute_80")

    def test_c_compiles(self) -> None:
        self.assertTrue(code_in("c"))
        self.compile_c(code_in("c"))

    def test_fortran_compiles(self) -> None:
        self.assertTrue(code_in("fortran"))
        for block in code_in("fortran"):
            with self.subTest(str(block)):
                source = f"program fragment\ninclude 'variables.inc'\n{block.code}end program\n"
                self.compile("FORTRAN", "fragment.f90", source)

    def test_a_call_that_does_not_exist_is_found(self) -> None:
        page = mistaken("```cpp\ntessera::factorise(t);\n```\n\n```c\ntessera_factorise(a);\n```\n")
        self.assertRegex(self.compile_cpp(page.blocks[:1], code=1), r"mistaken.md:2:.*factorise")
        self.assertRegex(self.compile_c(page.blocks[1:], code=1), r"mistaken.md:6:.*factorise")

    def test_quotations_match_the_source(self) -> None:
        quotations = [block for block in BLOCKS if "quoted from" in block.note]
        self.assertTrue(quotations)
        for block in quotations:
            source = (ROOT / block.note.removeprefix("quoted from ")).read_text()
            self.assertTrue("".join(block.code.split()) in "".join(source.split()), f"{block}, {block.note}")

    def test_recipes_agree_with_closed_forms(self) -> None:
        folder = self.folder()
        recipes = [block.located() for block in code_in("cpp") if block.page.name == "recipes.md"]
        (folder / "recipes.inc").write_text("".join(recipes))
        program = str(folder / "recipes")
        compiler, link = (shlex.split(os.environ[name]) for name in ["TESSERA_COMPILE_CXX", "TESSERA_LINK"])
        self.finish([*compiler, *CPP, f"-I{folder}", str(HERE / "recipes.cpp"), "-o", program, *link])
        for ranks in 1, 2:
            self.assertIn("the error of the density", self.finish(on_ranks(ranks, [program])).out)


def commands() -> list[tuple[Block, str]]:
    """The lines of shell that start one of our programs. scripts/run is `tessera`, without its build."""
    found = []
    for block in code_in("sh"):
        for line in block.code.replace("\\\n", " ").splitlines():
            line = re.sub(r"^RANKS=(\d+) ", r"mpirun -n \1 ", line.partition(" #")[0])
            line = line.replace("scripts/run", "tessera").strip()
            if COMMAND.search(line) and "pkg-config" not in line:
                found.append((block, line))
    return found


ORDER = 30
SOLUTION = [float(i + 1) for i in range(ORDER)]


def npy(values: list[float], shape: tuple[int, ...]) -> bytes:
    header = repr({"descr": "<f8", "fortran_order": True, "shape": shape}).ljust(117) + "\n"
    return b"\x93NUMPY\1\0" + struct.pack(f"<H118s{len(values)}d", 118, header.encode(), *values)


def write_inputs(folder: Path) -> None:
    """Every matrix is the same definite one, and every system has SOLUTION."""
    column = [0.5**i for i in range(ORDER)]
    a = [column[abs(i - j)] for j in range(ORDER) for i in range(ORDER)]
    b = [sum(a[i + j * ORDER] * x for j, x in enumerate(SOLUTION)) for i in range(ORDER)]
    market = f"%%MatrixMarket matrix array real general\n{ORDER} {ORDER}\n" + "".join(f"{x}\n" for x in a)
    for name in "a", "kkt", "stiffness", "mass":
        (folder / f"{name}.mtx").write_text(market)
    vectors = {"b.csv": b, "column.csv": column, "row.csv": column, "f.txt": [1, 2, 3], "g.txt": [4, 5]}
    for name, values in vectors.items():
        (folder / name).write_text("".join(f"{x}\n" for x in values))
    (folder / "a.mtx.xz").write_bytes(lzma.compress(market.encode()))
    (folder / "a.npy").write_bytes(npy(a, (ORDER, ORDER)))
    (folder / "b.npy").write_bytes(npy(b, (ORDER,)))


def read_vector(path: Path) -> list[float]:
    if path.suffix == ".npy":
        return list(struct.unpack(f"<{ORDER}d", path.read_bytes()[-8 * ORDER :]))
    return [float(line) for line in path.read_text().split()]


@functools.cache
def help_of(*words: str) -> str:
    program = [sys.executable] if words[0] == "tessera-sweep" else []
    return subprocess.check_output([*program, str(BIN / words[0]), *words[1:], "--help"], text=True)


class Commands(JobTest):
    def setUp(self) -> None:
        self.tools = self.folder()
        (self.tools / "mpirun").write_text(f'#!/bin/sh\nexec "{MPIEXEC}" "$@"\n')
        (self.tools / "xzcat").write_text(
            f"#!{sys.executable}\nimport lzma, sys\nsys.stdout.buffer.write(lzma.open(sys.argv[1]).read())\n"
        )
        for script in self.tools.iterdir():
            script.chmod(0o755)
        (self.tools / "python3").symlink_to(sys.executable)

    @staticmethod
    def can_run(block: Block, line: str) -> bool:
        return not block.note.startswith("not run") and not line.startswith("srun")

    def test_commands_run(self) -> None:
        lines = {line: block for block, line in commands() if self.can_run(block, line)}
        self.assertGreater(len(lines), 20)
        for line, block in lines.items():
            with self.subTest(f"{block}: {line}"):
                folder = self.folder()
                write_inputs(folder)
                path = f"PATH={BIN}:{self.tools}:{os.environ['PATH']}"
                self.finish(["env", "-C", str(folder), path, "bash", "-o", "pipefail", "-c", line])
                if " solve " in line and "--out result" in line:
                    (x,) = folder.glob("result/x.*")
                    for found, expected in zip(read_vector(x), SOLUTION, strict=True):
                        self.assertAlmostEqual(found, expected, places=10)
                if table := re.search(r"tessera-sweep .*--out (\S+\.json)", line):
                    points = json.loads((folder / table[1]).read_text())["points"]
                    self.assertGreater(len(points), 1)
                    for point in points:
                        self.assertEqual(bool(point.get("model")), "--dry-run" in line)
                        self.assertGreater(point["efficiency"], 0)
                        self.assertGreater(point["device_hours"], 0)

    def test_the_other_commands_have_their_options(self) -> None:
        lines = [(block, line) for block, line in commands() if not self.can_run(block, line)]
        self.assertTrue(lines)
        for block, line in lines:
            program, rest = COMMAND.search(line).groups()
            words = shlex.split(rest)
            known = help_of(program, words[0]) if program == "tessera" else help_of(program)
            for word in words:
                if word == "--":
                    known = help_of("tessera-bench")
                elif word.startswith("--"):
                    self.assertRegex(known, rf"{word}(?![\w-])", f"{block}: {line}")


@functools.cache
def words_of_the_source() -> set[str]:
    """Without comments, which may outlive a name, and without this folder."""
    paths = [ROOT / "CMakeLists.txt"]
    for folder in ROOT.iterdir():
        is_build = folder.name.startswith("build") or (folder / "CMakeCache.txt").exists()
        if (
            folder.is_dir()
            and not is_build
            and folder.name not in {"docs", "shared"}
            and folder.name[0] != "."
        ):
            paths += [path for path in folder.rglob("*") if path.is_file() and HERE not in path.parents]
    text = "\n".join(path.read_text(errors="replace") for path in paths)
    return set(re.findall(r"\w+", re.sub(r"(?<!:)//.*", "", text)))


def unknown_names(page: Page) -> set[str]:
    """The tables leave out the prefixes of C and Fortran."""
    known = words_of_the_source()
    ours = {name for name in page.names() if not FOREIGN_NAME.fullmatch(name)}
    prefixes = ["", "tessera_", "tessera_factors_"]
    return {name for name in ours if not any(prefix + name in known for prefix in prefixes)}


class Text(unittest.TestCase):
    def test_names_exist(self) -> None:
        # These two are full of other projects' names.
        for page in (page for page in PAGES if page.path.name not in {"python.md", "licences.md"}):
            with self.subTest(page.path.name):
                self.assertEqual(unknown_names(page), set())

    def test_links_lead_somewhere(self) -> None:
        for page in {page.path: page for page in [*PAGES, *map(Page, ROOT.glob("*.md"))]}.values():
            with self.subTest(page.path.name):
                self.assertEqual(page.broken_links(), [])

    def test_mistakes_are_found(self) -> None:
        page = mistaken(
            "`log_det`, `log_dett`, `Lu::invrt`, `slove(a)`; [a](api.md#c), [b](api.md#d), [c](e.md)"
        )
        self.assertEqual(unknown_names(page), {"log_dett", "invrt", "slove"})
        self.assertEqual(page.broken_links(), ["api.md#d", "e.md"])


if __name__ == "__main__":
    unittest.main()
