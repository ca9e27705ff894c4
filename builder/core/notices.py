"""What a preview has to say of a change as a whole that is neither a failure nor a finding."""

from dataclasses import dataclass

from builder.core.messages import Message


@dataclass(frozen=True)
class Notice:
    code: str  # stable, for programs
    message: Message

    def as_json(self, language: str) -> dict[str, str]:
        return {"code": self.code, "message": self.message.say(language)}
