"""Two tabs edit one page at random, through outages and updates. Each word is unique, so it can be traced."""

import random
import re
from hashlib import blake2s
from itertools import count

import pytest

from tests.support.drafts import DraftClient
from tests.support.server import eventually

PAGE = "docs/guides/random_cn.md"
STEPS = 70
# The editor's own modules run against the server. Only the line between them is made to fail.
FAULTY_LINE = """
const realFetch = fetch;
window.fetch = async (address, options) => {
  if (/\\/(render|names|base)\\b/.test(address)) return new Promise(() => {});
  const line = localStorage.line;
  if (line === "down" && options.method !== "GET") throw new TypeError("down");
  const response = await realFetch(address, options);
  if (response.ok && options.method === "PUT") {
    localStorage[`stored ${Math.random()}`] = JSON.parse(options.body).source;
  }
  if (line === "lossy" && options.method !== "GET") throw new TypeError("answer lost");
  return response;
};
"""


def words(text):
    return set(re.findall(r"w[0-9a-f]{12}w", text))


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.open()

    def open(self):
        self.page.goto(self.url)
        self.page.wait_for_selector("body[data-showing=page]", timeout=90_000)
        self.own = set()  # the words that it wrote or removed, and so may take back

    def run(self, statements, *values):
        """The words before and after, read with no timer in between."""
        script = f"""async (values) => {{
            const {{ view, pages }} = await import("/static/drafts/editor.js");
            const before = view.state.doc.toString();
            {statements};
            return [before, view.state.doc.toString()];
        }}"""
        return map(words, self.page.evaluate(script, values))

    def replace_lines(self, share, number, text):
        return self.run(
            """const [share, number, insert] = values, { doc } = view.state;
            const first = 1 + Math.floor(share * doc.lines), last = first + number;
            const to = last > doc.lines ? doc.length : doc.line(last).from;
            view.dispatch({ changes: { from: doc.line(first).from, to, insert } })""",
            share,
            number,
            text,
        )

    def press(self, key):
        event = "new KeyboardEvent('keydown', { key: values[0], ctrlKey: true })"
        return self.run(f"view.contentDOM.dispatchEvent({event})", key)

    def choose(self, index):
        buttons = "document.querySelectorAll('[data-topic^=conflict] button')"
        self.run(f"await {buttons}[values[0]]?.click(); await pages.save()", index)

    def is_saved(self):
        return self.page.locator(".draft-heading [data-status]").inner_text() == "Saved"


@pytest.mark.parametrize("seed", range(2))
def test_no_text_is_ever_missing_from_both_the_draft_and_its_history(server, docs, tab, seed):
    chance = random.Random(seed)
    fresh = (f"w{blake2s(b'%d' % number, digest_size=6).hexdigest()}w\n" for number in count())
    upstream = [next(fresh) for _ in range(12)]
    pr = docs.pull({PAGE: "".join(upstream)})
    draft = DraftClient(server, pr=pr, path=PAGE)
    tab.context.add_init_script(FAULTY_LINE)
    tabs = [Tab(tab, draft.url), Tab(tab.context.new_page(), draft.url)]
    written, removed, undone = set(), set(), 0

    def note(one, before, after):
        written.update(after - before)
        removed.update(before - after)
        one.own |= before ^ after

    steps = {"type": 8, "replace": 3, "paste over all": 1, "undo": 5, "redo": 1, "save": 8, "choose": 5}
    steps |= {"catch up": 4, "update": 2, "line": 3, "reopen": 1}
    for step in chance.choices(list(steps), list(steps.values()), k=STEPS):
        one = chance.choice(tabs)
        if step in ("type", "replace"):
            note(one, *one.replace_lines(chance.random(), int(step == "replace"), next(fresh)))
        elif step == "paste over all":
            note(one, *one.replace_lines(0, 10_000, "".join(next(fresh) for _ in range(12))))
        elif step in ("undo", "redo"):
            before, after = one.press("z" if step == "undo" else "y")
            assert before ^ after <= one.own, "undo changed what came from elsewhere"
            undone += before != after
            note(one, before, after)
        elif step == "save":
            one.run("await pages.save()")
        elif step == "choose":
            one.choose(chance.randrange(3))
        elif step == "catch up":
            one.run("await pages.save(); await pages.refresh()")
        elif step == "update":
            upstream.insert(chance.randrange(len(upstream)), next(fresh))
            docs.push(pr, {PAGE: "".join(upstream)})
            one.run("await pages.act('/update').catch(() => {})")
        elif step == "line":
            one.run("localStorage.line = values[0]", chance.choice(["up", "up", "down", "lossy"]))
        else:
            one.open()

    def settled():
        for one in tabs:
            one.choose(chance.randrange(3))
        return all(one.is_saved() for one in tabs)

    tabs[0].run("localStorage.line = 'up'")
    eventually(settled)
    storage = tab.evaluate("({ ...localStorage })")
    stored = words(" ".join(text for key, text in storage.items() if key.startswith("stored ")))
    assert not [key for key in storage if key.startswith("galley-draft ")], "“Saved”, with text left unsent"
    for one in tabs:  # an open editor may still write, which would make a restore stale
        one.page.goto("about:blank")
    draft.do("GET")
    kept = words(draft.read(PAGE))
    for version in draft.get("/history"):
        draft.act("/restore", number=version["number"])
        kept |= words(draft.read(PAGE))
    assert undone and stored & removed, "this seed tries too little"
    assert (stored | (written - removed)) - kept == set()
