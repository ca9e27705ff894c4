"""What the drift rules ask of the API source. Line numbers are left out, so that they spoil no cache."""

from dataclasses import dataclass, field

from builder.core.messages import Message
from builder.lint.rules.drift_pair import MOST_MEMBERS
from builder.plugins.docstrings.source import Api, docstrings_in, within_limit
from builder.plugins.docstrings.summary import Parameter
from builder.site.site import Site


@dataclass(frozen=True)
class ApiText:
    kind: str
    parameters: tuple[Parameter, ...] | None
    doc: str
    receiver: str


@dataclass(frozen=True)
class EnglishApi:
    main: ApiText | None
    reason: Message | None = None  # why there is none
    origin: str = ""
    members: dict[str, ApiText] = field(default_factory=dict)  # those asked for that exist
    other_methods: tuple[str, ...] = ()  # documented by the class itself, and not asked for


def _text(api: Api) -> ApiText:
    return ApiText(api.kind, api.parameters, "\n".join(line.text for line in api.doc), api.receiver)


def english_api(site: Site, name: str, members: list[str]) -> EnglishApi:
    source = docstrings_in(site.api)
    api = source.find_for_page(name)
    if api is None:
        return EnglishApi(None, source.why_absent(name))
    if api.kind != "class":
        return EnglishApi(_text(api), origin=api.origin)
    found = within_limit(source.find(f"{api.name}.{member}") for member in members[:MOST_MEMBERS])
    return EnglishApi(
        _text(api),
        origin=api.origin,
        members={each.name.rpartition(".")[2]: _text(each) for each in found},
        other_methods=tuple(each for each in source.own_methods(api.name) if each not in members),
    )
