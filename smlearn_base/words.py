"""A sentence in both languages of the interface. Reasons are made once and stored so, then shown in either."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Words:
    en: str
    zh: str

    def __str__(self) -> str:
        return self.en

    def in_language(self, language: str) -> str:
        return self.zh if language.startswith("zh") else self.en

    def as_json(self) -> dict[str, str]:
        return {"en": self.en, "zh": self.zh}

    @classmethod
    def joined(cls, sentences: Iterable["Words"]) -> "Words":
        sentences = list(sentences)
        return cls(" ".join(one.en for one in sentences), "".join(one.zh for one in sentences))

    @classmethod
    def from_json(cls, stored: Mapping[str, str] | None) -> "Words":
        stored = stored or {}
        return cls(stored.get("en", ""), stored.get("zh", ""))
