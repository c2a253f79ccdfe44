"""When and from what a model was made, and what its author says of it."""

from datetime import date

from msgspec import Struct

from annstudio.facts import fact


class Provenance(Struct, frozen=True, omit_defaults=True):
    """`str` gives all but the notes as a sentence, or nothing if the model does not know."""

    made: date | None = None
    file: str = ""  # its name, without the folder
    notes: str = ""
    started: str = ""  # the run or model whose weights it started from
    sieves: tuple[bytes, ...] = ()  # for the pictures that it learned from

    def __str__(self) -> str:
        if not self.made:
            return ""
        day = f"{self.made.day} {self.made:%B %Y}"
        return str(fact("made.from", day=day, file=self.file) if self.file else fact("made.on", day=day))
