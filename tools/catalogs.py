"""Brings the gettext catalogs up to date with the wording in the source, and lists what is untranslated.

A wording belongs to the nearest `locale` folder above its file, or else to that of the first package.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

import click
from babel.messages import Catalog, Message
from babel.messages.pofile import write_po

from builder.core.catalogs import read_catalog
from tools.extraction import Wording, wordings_in

PACKAGES = [Path(__file__).parents[1] / name for name in ("builder", "webapp")]


def wordings_by_folder(packages: Sequence[Path]) -> dict[Path, dict[Wording, list[str]]]:
    """For each `locale` folder, its wordings with the files that have them."""
    folders = {file.parent for package in packages for file in package.rglob("locale/*.po")}
    found: dict[Path, dict[Wording, list[str]]] = {folder: defaultdict(list) for folder in sorted(folders)}
    for package in packages:
        for file in sorted(package.rglob("*.*")):
            above = (parent / "locale" for parent in file.parents)
            folder = next((each for each in above if each in folders), packages[0] / "locale")
            for wording in wordings_in(file):
                found[folder][wording].append(file.relative_to(package.parent).as_posix())
    return found


def wording_of(entry: Message) -> Wording:
    text, plural = (entry.id, "") if isinstance(entry.id, str) else entry.id
    return Wording(text, entry.context or "", plural)


def forms_of(entry: Message) -> Sequence[str]:
    return [entry.string or ""] if isinstance(entry.string, str | None) else entry.string


def is_translated(entry: Message) -> bool:
    return all(forms_of(entry)) and not entry.fuzzy


def updated_catalogs(packages: Sequence[Path]) -> Iterator[tuple[Path, Catalog]]:
    """A translation is sought in all of a language's catalogs, so it follows a file that has moved."""
    found = wordings_by_folder(packages)
    old = {file: read_catalog(file) for folder in found for file in sorted(folder.glob("*.po"))}
    for file, own in old.items():
        sources = [each for other, each in old.items() if other.name == file.name] + [own]
        known = {wording_of(entry): entry for each in sources for entry in each if any(forms_of(entry))}
        catalog = Catalog(file.stem)
        for wording, paths in sorted(found[file.parent].items()):
            was = known.get(wording, Message(""))
            catalog.add(
                (wording.text, wording.plural) if wording.plural else wording.text,
                was.string,
                locations=[(path, 0) for path in paths],
                flags=was.flags & {"fuzzy"},
                user_comments=was.user_comments,
                context=wording.context or None,
            )
        yield file, catalog


def write_catalog(file: Path, catalog: Catalog) -> None:
    for entry in catalog:
        entry.flags &= {"fuzzy"}  # Babel takes every % and brace for a format, which editors then enforce
    entries = BytesIO()
    write_po(entries, catalog, width=0, omit_header=True, include_lineno=False)
    # Babel's own header has dates, which would change the file at every run.
    fields = {
        "Language": file.stem,
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": catalog.plural_forms,
    }
    header = 'msgid ""\nmsgstr ""\n' + "".join(f'"{name}: {value}\\n"\n' for name, value in fields.items())
    file.write_bytes(f"{header}\n".encode() + entries.getvalue().rstrip() + b"\n")


@click.command(help=__doc__)
@click.argument("packages", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(packages: Sequence[Path]) -> None:
    for file, catalog in updated_catalogs(packages or PACKAGES):
        write_catalog(file, catalog)
        missing = sum(not is_translated(entry) for entry in catalog if entry.id)
        click.echo(f"{file}: {len(catalog)} wordings, {missing} to translate")


if __name__ == "__main__":
    main()
