"""Writes the enumerators, structs and functions of tessera.h in Fortran: bindings.py HEADER OUTPUT

The header's tessera_x becomes c_x, except for the enumerators and structs that Fortran's callers see.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PLAIN_TYPES = {
    "int": ("integer(c_int)", "0"),
    "int64_t": ("integer(c_int64_t)", "0"),
    "double": ("real(c_double)", "0"),
    "bool": ("logical(c_bool)", ".false."),
    "pointer": ("type(c_ptr)", "c_null_ptr"),
    "function": ("type(c_funptr)", "c_null_funptr"),
}
PUBLIC_STRUCTS = re.compile(r".*_(statistics|machine|forecast|report|accuracy)")
# The names of these belong to functions that make layouts.
PRIVATE_ENUMERATORS = {"tessera_replicated", "tessera_on_rank", "tessera_block_cyclic"}
# Fortran 2008 cannot leave out an argument of a C function, so pointers that may be null go as addresses.
NULLABLE = {"by_rank", "clusters", "comm", "h", "ids", "u", "v", "vectors"}


@dataclass(frozen=True)
class Declaration:
    """A member or a parameter."""

    base: str
    name: str
    stars: int = 0
    is_const: bool = False
    length: str | None = None  # of an array, and empty if it is not stated

    @staticmethod
    def parse(text: str) -> "Declaration":
        if callback := re.search(r"\(\*(\w+)\)", text):
            return Declaration("function", callback[1])
        array = re.search(r"\[(\d*)\]", text)
        base, *name = re.findall(r"\w+", re.sub(r"\bconst\b|\[.*", "", text))
        return Declaration(
            base, "".join(name), text.count("*"), "const" in text.split(), array[1] if array else None
        )


def private(name: str) -> str:
    return "c_" + name.removeprefix("tessera_")


def struct_name(name: str) -> str:
    return name if PUBLIC_STRUCTS.fullmatch(name) else private(name)


class Header:
    def __init__(self, text: str) -> None:
        self.text = re.sub(r"//.*|#.*", "", text)
        self.enumerations = set(re.findall(r"typedef int (\w+);", self.text))
        self.structs = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", self.text, re.DOTALL))

    def type_of(self, base: str) -> str:
        if base in self.structs:
            return f"type({struct_name(base)})"
        return PLAIN_TYPES["int" if base in self.enumerations else base][0]

    def enumerators(self, public: bool) -> Iterator[str]:
        for body in re.findall(r"enum \{(.*?)\}", self.text, re.DOTALL):
            names = re.findall(r"tessera_\w+", body.lower())
            for value, name in enumerate(names, int(re.findall(r"= (\d+)", body)[0])):
                if public != (name in PRIVATE_ENUMERATORS):
                    shown = name if public else private(name)
                    yield f"integer(c_int), parameter, public :: {shown} = {value}"

    def types(self, public: bool) -> Iterator[str]:
        for name, body in self.structs.items():
            if public != (struct_name(name) == name):
                continue
            yield f"type, public, bind(c) :: {struct_name(name)}"
            pairs = re.sub(r"(\w+)_rows?;\s*\w+ \1_cols?;", r"\1[2];", body)
            for member in map(Declaration.parse, pairs.split(";")[:-1]):
                base = (
                    "pointer" if member.stars else "int" if member.base in self.enumerations else member.base
                )
                kind, zero = PLAIN_TYPES[base]
                access = ", private" if member.name == "reserved" else ""
                shape = f"({member.length})" if member.length else ""
                yield f"  {kind}{access} :: {member.name}{shape} = {zero}"
            yield "end type"

    def dummy_argument(self, parameter: Declaration) -> str:
        base, name = parameter.base, parameter.name
        intent = "intent(in)" if parameter.is_const else "intent(inout)"
        if base == "char":
            return f"character(kind=c_char), {intent} :: {name}(*)"
        if parameter.length is not None:
            return f"{self.type_of(base)}, {intent} :: {name}(*)"
        if parameter.stars == 0:
            return f"{self.type_of(base)}, value :: {name}"
        is_opaque = not (base in PLAIN_TYPES or base in self.enumerations or base in self.structs)
        if name in NULLABLE or base == "tessera_array" or (is_opaque and parameter.stars == 1):
            return f"type(c_ptr), value :: {name}"
        return f"{self.type_of('pointer' if is_opaque else base)}, {intent} :: {name}"

    def interfaces(self) -> Iterator[str]:
        for result, name, arguments in re.findall(
            r"^(\w[\w *]*) (tessera_\w+)\((.*?)\);", self.text, re.M | re.DOTALL
        ):
            if "MPI_Comm" in arguments:
                continue
            texts = re.sub(r"\)\s*\([^()]*\)", ")", arguments).split(",")
            parameters = [Declaration.parse(text) for text in texts if text != "void"]
            kind = "subroutine" if result == "void" else "function"
            returned = "" if result == "void" else self.type_of("pointer" if "*" in result else result) + " "
            dummies = ", ".join(parameter.name for parameter in parameters)
            yield f'{returned}{kind} {private(name)}({dummies}) bind(c, name="{name}")'
            yield "  import"
            yield from (f"  {self.dummy_argument(parameter)}" for parameter in parameters)
            yield f"end {kind}"


def module(name: str, uses: list[str], lines: list[str]) -> str:
    head = ["use, intrinsic :: iso_c_binding", *(f"use {used}" for used in uses), "implicit none", "private"]
    body = [" &\n".join(textwrap.wrap(f"  {line}", 110, subsequent_indent=" " * 6)) for line in head + lines]
    return "\n".join([f"module {name}", *body, f"end module {name}\n"])


def main(source: str, output: str) -> None:
    header = Header(Path(source).read_text(encoding="utf-8"))
    interfaces = list(header.interfaces())
    exports = [
        f"public :: {name}" for name in re.findall(r"(?:function|subroutine) (c_\w+)", "\n".join(interfaces))
    ]
    internal = [
        *header.enumerators(False),
        *header.types(False),
        *exports,
        "interface",
        *interfaces,
        "end interface",
    ]
    modules = [
        module("tessera_constants", [], list(header.enumerators(True))),
        module("tessera_structs", [], list(header.types(True))),
        module("tessera_c_api", ["tessera_structs"], internal),
    ]
    Path(output).write_text("! Generated from tessera.h.\n" + "\n".join(modules), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
