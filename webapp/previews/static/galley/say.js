// The interface's wording in the page's language. The server puts the translations in a JSON block.
let catalog;

function translated(wording, context, count) {
  catalog ??= JSON.parse(document.getElementById("wording")?.textContent ?? '{"texts": {}}');
  const key = context ? `${context}\x04${wording}` : wording;
  if (!Object.hasOwn(catalog.texts, key)) return undefined;
  const forms = catalog.texts[key];
  return forms[catalog.pluralForms[count < 100 ? count : 100 + (count % 100)]] ?? forms[0];
}

/**
 * Takes what Python's `Message` takes. For `make catalogs` to find them, the wording is a literal in
 * double quotes, and so are `context` and `plural`, which come first among the values.
 * @param {string} wording
 * @param {Record<string, any>} [values]
 * @returns {string}
 */
export function say(wording, { context, plural, ...values } = {}) {
  const count = plural ? values.count : 1;
  const text = translated(wording, context, count) ?? (count === 1 ? wording : plural);
  return text.replace(/\{(\w+)\}/g, (placeholder, name) => (Object.hasOwn(values, name) ? values[name] : placeholder));
}
