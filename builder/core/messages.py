"""What Galley says to people, always in both of its languages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Message:
    en: str
    zh: str

    def say(self, language: str) -> str:
        return self.zh if language.startswith("zh") else self.en
