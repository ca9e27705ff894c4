"""What a reviewer does with the mouse."""

_SELECT = """(block, words) => {
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT), nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const start = nodes.map((node) => node.data).join("").lastIndexOf(words);
  if (start < 0) throw new Error(`${words} is not in ${block.textContent}`);
  const place = (offset) => {
    for (const node of nodes) if ((offset -= node.length) <= 0) return [node, offset + node.length];
  };
  block.scrollIntoView({ block: "nearest" });
  getSelection().setBaseAndExtent(...place(start), ...place(start + words.length));
}"""


def select(tab, side, words):
    """The last place where a pane has these words."""
    pane = tab.locator(f".pane[data-side={side}]")
    pane.locator("[data-line]", has_text=words).last.evaluate(_SELECT, words)


def send(tab, text):
    """Types into the box that has the focus, and waits until the server has it."""
    tab.keyboard.insert_text(text)
    box = tab.evaluate_handle("document.activeElement")
    tab.keyboard.press("Control+Enter")
    box.wait_for_element_state("hidden")


def comment(tab, side, words, text):
    select(tab, side, words)
    tab.locator(".selection-bar").get_by_role("button").first.click()
    send(tab, text)
