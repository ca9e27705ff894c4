// What the type checker cannot know of Galley's pages. Their markup is in templates, so a selector's element is
// taken to have the members of every kind that the templates use. A misspelt member is still an error.
type PageElement = HTMLInputElement &
  Pick<HTMLAnchorElement, "href" | "hash" | "search" | "pathname"> &
  Pick<HTMLDialogElement, "open" | "returnValue" | "showModal" | "close"> &
  Pick<HTMLFormElement, "action" | "reset" | "requestSubmit" | "submit"> &
  Pick<HTMLSelectElement, "options" | "selectedOptions"> &
  Pick<HTMLTemplateElement, "content"> & { elements: Record<string, PageElement> };

interface ParentNode {
  querySelector(selectors: string): PageElement | null;
  querySelectorAll(selectors: string): NodeListOf<PageElement>;
}
interface Document {
  getElementById(id: string): PageElement | null;
}
interface Element {
  closest(selectors: string): PageElement | null;
}
interface Window {
  galleyTypeset?: (root: Element) => void; // set by the math bundle
}

// Listeners are put on elements, and Galley's own events are CustomEvents.
type OnElements<Kind> = Omit<Kind, "target" | "currentTarget"> & { target: PageElement; currentTarget: PageElement };
type Listener<Name> = (
  event: OnElements<Name extends keyof DocumentEventMap ? DocumentEventMap[Name] : CustomEvent & PointerEvent>,
) => void;
type Options = boolean | AddEventListenerOptions;
interface HTMLInputElement {
  addEventListener<Name extends string>(name: Name, listener: Listener<Name>, options?: Options): void;
}
interface Document {
  addEventListener<Name extends string>(name: Name, listener: Listener<Name>, options?: Options): void;
}
