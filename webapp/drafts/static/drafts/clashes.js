// What the writer is offered when a page's text cannot simply be saved.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { reporting, tell } from "./draft.js";

function explanation({ path, recovered }, isGone) {
  const cause = isGone
    ? say(`${path} was deleted or renamed elsewhere.`, `${path} 已在别处被删除或重命名。`)
    : say(`${path} was also changed elsewhere, perhaps in another tab.`, `${path} 也在别处（可能是另一个标签页）被修改了。`);
  const state = recovered
    ? say(" The text here is what another tab could not send, and is not saved yet.", "这里显示的是另一个标签页未能发出的文本，尚未保存。")
    : say(" Your text here is not saved yet.", "你在这里的文本尚未保存。");
  return cause + state;
}

/** With no `merge`, the other side has deleted the file. */
export function offerChoice(page, { merge, keepMine, takeOther }) {
  const actions = {
    ...(merge && { [say("Merge both", "合并两者")]: reporting(merge) }),
    [say("Keep mine", "保留我的")]: keepMine,
    [say("Take the other", "采用另一份")]: reporting(takeOther),
  };
  tell(`conflict ${page.path}`, explanation(page, !merge), { tone: "warn", actions });
}

function download({ path, state }) {
  const href = URL.createObjectURL(new Blob([state.doc.toString()]));
  h("a", { href, download: path.split("/").at(-1) }).click();
  URL.revokeObjectURL(href);
}

/** For a refusal that trying again would not change, such as a full quota. */
export function showRefusal(page, error, giveUp) {
  const kept = say(` ${page.path} is not saved. Your text is still in the editor.`, `${page.path} 未保存，你的文本仍保留在编辑器中。`);
  const actions = {
    [say("Download my text", "下载我的文本")]: () => download(page),
    [say("Drop the unsaved changes", "放弃未保存的修改")]: giveUp,
  };
  tell(`conflict ${page.path}`, error.message + kept, { actions });
}
