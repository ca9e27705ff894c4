from builder.compare import LineAnchor, LinePlacement, carry_in_catalog
from tests.support.catalogs import catalog, line_of

OLD = catalog("fr", {"Fill it.": "Remplissez la bouilloire.", "Wait.": "Attendez.", "Pour.": "Versez vite."})


def on(words, quote=""):
    return LineAnchor(line_of(OLD, words), line_of(OLD, words), quote)


def test_a_comment_follows_its_entry_and_is_outdated_when_its_words_change():
    new = catalog("fr", {"Pour.": "Versez doucement.", "Wait.": "Patientez.", "Fill it.": "-"})
    new = new.replace('"-"', '""\n"Remplissez "\n"la bouilloire."')
    filled, waited, poured = (line_of(new, each) for each in ("Remplissez", "Patientez", "Versez"))
    anchors = [on("Remplissez"), on("Attendez"), on("Versez", "Versez"), on("Versez", "vite")]
    assert carry_in_catalog(anchors, OLD, new) == [
        LinePlacement(filled - 1, filled + 1, outdated=False),
        LinePlacement(waited, waited, outdated=True),
        LinePlacement(poured, poured, outdated=False),
        LinePlacement(poured, poured, outdated=True),
    ]
