"""Reads the manual: its fenced blocks, the names in its text, and its links.

A comment on the line above a block changes what the test does with it:

    <!-- not run: REASON -->      only the options of its commands are checked
    <!-- quoted from PATH -->     it must stand in that source file, and is not compiled
"""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    note: str
    language: str
    code: str

    def __str__(self) -> str:
        return f"{self.page.name}:{self.line}"

    def located(self) -> str:
        """The code, such that a compiler's messages point into the page."""
        return f'#line {self.line} "{self.page}"\n{self.code}'


class Page:
    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        text = path.read_text() if text is None else text
        self.prose = FENCE.sub("", text)
        self.blocks = [
            Block(path, text.count("\n", 0, found.start(3)) + 1, *found.groups(""))
            for found in FENCE.finditer(text)
        ]

    def anchors(self) -> set[str]:
        headings = re.findall(r"^#+ (.*)", re.sub(r"\]\([^)]*\)", "", self.prose), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def broken_links(self) -> list[str]:
        broken = []
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", self.prose)):
            name, _, anchor = link.partition("#")
            target = self.path.parent / name if name else self.path
            if not target.exists() or (anchor and anchor not in Page(target).anchors()):
                broken.append(link)
        return broken

    def names(self) -> set[str]:
        """Words in code font that look like a program's: a_b, A::b, a.b() or a(), but no options or paths."""
        spans = " ; ".join(re.findall(r"`([^`]+)`", self.prose))
        spans = re.sub(r"(?<!\S)-\S+|\S*/\S*|\S+\.(?:md|hpp|cpp|py|so)\b", " ", spans)
        return set(re.findall(r"\b[A-Za-z]\w*_\w*[A-Za-z0-9]\b|(?<=::)\w+|\b[A-Za-z]\w+(?=\(|::)", spans))


def manual() -> list[Page]:
    return [Page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]]
