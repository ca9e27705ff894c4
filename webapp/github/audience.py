"""Everyone reads the same text on GitHub, so Galley writes it in the project's languages, then in English."""

from dataclasses import dataclass

from builder.core.messages import Message
from webapp.github.markdown import shortened
from webapp.previews.models import Project


@dataclass(frozen=True)
class Audience:
    languages: tuple[str, ...]

    @classmethod
    def of(cls, project: Project) -> "Audience":
        return cls(tuple(each.tag for each in project.languages))

    def _texts(self, message: Message) -> list[str]:
        """A language that has no catalog gives the English, which is said once."""
        translated = dict.fromkeys(map(message.say, self.languages))
        return [*(text for text in translated if text != message.en), message.en]

    def say(self, message: Message, between: str = " · ") -> str:
        return between.join(self._texts(message))

    def lines(self, message: Message, longest: int) -> str:
        """A line for each language, cut to that length."""
        return "\n".join(shortened(text, longest) for text in self._texts(message))
